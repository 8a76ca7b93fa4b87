export const STRINGS = {
  title: "{server} has a question",
  fromTool: "It comes from the tool “{tool}”.",
  fromWidget: "It comes from the tool “{tool}”, which the widget “{widget}” called.",
  fromUnknown: "It does not say what it is for.",
  note: "Your answer goes to {server}. Enter no password or card number here.",
  optional: "(optional)",
  choose: "Choose…",
  tooShort: "Enter at least {count} characters.",
  tooLong: "Enter at most {count} characters.",
  tooManyDigits: "This number has too many digits to be sent exactly.",
  tooFew: "Choose at least {count}.",
  tooMany: "Choose at most {count}.",
  unsupported: "This field cannot be filled in here.",

  address: "It asks you to visit",
  addressNote: "Open it only if you trust this site. When you are done there, come back and continue.",
  lookAlike: "This site’s name has unusual letters, and may imitate another’s.",
  open: "Open in a new tab",
  proceed: "Continue",

  approvalTitle: "Allow the use of “{tool}”?",
  approvalIntro: "It runs on {server}.",
  approvalFromWidget: "The widget “{widget}” asks for this. It runs on {server}.",
  allow: "Allow",
  deny: "Deny",
  yes: "Yes",
  no: "No",

  signIn: "Sign in to {server}",
  signInNeeded: "To go on, sign in and allow access. This opens a new tab.",
  signInWaiting: "Finish signing in, in the tab that has opened. This then goes on by itself.",
  signInOpen: "Sign in",
  signInAgain: "Try again",
  signInLater: "Not now",

  unnamedServer: "A server",
  clipped: "{count} more characters are not shown.",
  accept: "Send",
  decline: "Decline",
  cancel: "Cancel",
  block: "Refuse this widget’s questions until the page reloads",
};

/** The form's words. A name in braces is filled in. */
export type FormStrings = Omit<typeof STRINGS, "yes" | "no"> & Partial<typeof STRINGS>;
