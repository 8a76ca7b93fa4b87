export const STRINGS = {
  grantTitle: "{server} asks for more access",
  grantIntro: "Its widget “{widget}” wants to:",
  grantNote: "If you deny this, the widget is shown without it.",
  connect: "Send data to and get data from",
  script: "Run code and load content from",
  media: "Load images, fonts and media from",
  frame: "Show pages from",
  baseUri: "Point its links and files at",
  anySubdomain: "any site under {site}",
  camera: "Use your camera",
  microphone: "Use your microphone",
  geolocation: "Know your location",
  clipboardWrite: "Copy to your clipboard",
  "allow-forms": "Submit forms",
  "allow-modals": "Show pop-up messages",
  "allow-downloads": "Download files",

  toolTitle: "{server} wants to run “{tool}”",
  toolIntro: "Its widget “{widget}” asks for this.",
  readOnly: "The server says that this only reads.",
  writes: "This may change your data.",
  destructive: "The server says that this may delete or overwrite data.",
  description: "The server’s description",
  arguments: "What will be sent to {tool}",
  toolNote: "“Always allow” covers this tool, whatever is sent to it.",

  messageTitle: "{server} wants to send a message for you",
  messageIntro: "Its widget “{widget}” wrote this. The assistant will answer it as if you had.",
  message: "The message",
  attachment: "(attached: {type})",
  messageNote: "“Always allow” covers later messages too.",

  unnamedServer: "A server",
  clipped: "{count} more characters are not shown.",
  deny: "Deny",
  once: "Allow once",
  always: "Always allow",
  block: "Refuse this widget’s questions until the page reloads",
};

/** The dialog's words. A name in braces is filled in. */
export type DialogStrings = typeof STRINGS;
