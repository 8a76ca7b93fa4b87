// What each page shares: its setup, the way to the model, and the clock.
export const hostInfo = { name: "Bench", version: "1" };
export const { sandboxUrl, policy, saved, warm } = JSON.parse(document.querySelector("#setup").text);
export const container = document.querySelector("#chat");
export const ROUTE = "/api/widgets";

let onDrawn;
let repliedAt = 0;
const nextDraw = () => new Promise((resolve) => (onDrawn = resolve));
window.drawn = nextDraw();
export const onLog = () => onDrawn(performance.now() - repliedAt);
export const options = { hostInfo, sandboxUrl, policy, warm, onLog };

/** The wait starts when this resolves, since the whole reply comes at once. */
export async function fetchReply(...request) {
  const response = await fetch(...request);
  repliedAt = performance.now();
  return response;
}

/** The model's call with its result, as `saved.call` has them. */
export const askModel = async () => (await fetchReply("/api/call")).json();

/** `window.ask()` then has `send` take a turn, and gives the wait for its widget. */
export function onAsk(send) {
  window.ask = () => {
    const drawn = nextDraw();
    return Promise.race([drawn, send().then(() => drawn)]);
  };
}
