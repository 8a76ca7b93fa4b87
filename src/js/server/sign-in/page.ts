// What the user sees when an authorization server sends them back. Nothing of the request is in it.

const WORDS = {
  done: ["You are signed in", "You can close this tab and go back to the chat."],
  denied: ["You did not sign in", "Nothing has changed. You can close this tab."],
  failed: ["The sign-in did not work", "Go back to the chat, and try again from there."],
};

const STYLE =
  ":root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}" +
  "body{margin:20vh 1.5rem 0;text-align:center}h1{font-size:1.25rem}";

export function callbackPage(outcome: keyof typeof WORDS): Response {
  const [title, text] = WORDS[outcome];
  const nonce = crypto.randomUUID();
  // The address holds a code, which need not stay in the browser's history.
  const script = `history.replaceState(null, "", location.pathname);${outcome === "done" ? "close()" : ""}`;
  const html = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>${title}</title><style nonce="${nonce}">${STYLE}</style><h1>${title}</h1><p>${text}</p><script nonce="${nonce}">${script}</script></html>`;
  return new Response(html, {
    status: outcome === "failed" ? 400 : 200,
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; frame-ancestors 'none'`,
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
    },
  });
}
