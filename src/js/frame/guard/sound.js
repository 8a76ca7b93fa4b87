// Tells the host while the widget may be heard, so that a lazy one is not torn down in mid-song.
import { tell } from "./channel.js";
import { onAnyTree, wrap } from "./hooks.js";

/** Long enough to bridge the gap between two tracks. */
const CHECK_MS = 1000;

/** What has started to play. One that has stopped announces itself again when it starts. @type {Set<any>} */
const sources = new Set();
let wasPlaying = false;
let timer = 0;

/** @type {(source: any) => boolean} */
const isRunning = (source) => source.state === "running" || source.speaking || source.paused === false;

function check() {
  for (const source of sources) if (!isRunning(source)) sources.delete(source);
  const isPlaying = [...sources].some((source) => !source.muted);
  if (isPlaying !== wasPlaying) tell("casement/sound", { isPlaying });
  wasPlaying = isPlaying;
  clearTimeout(timer);
  if (sources.size > 0) timer = window.setTimeout(check, CHECK_MS);
}

/** @type {(source: unknown) => void} */
function note(source) {
  if (!isRunning(source) || sources.has(source)) return;
  sources.add(source);
  check();
}

/** @type {(event: Event) => void} */
const noteTarget = ({ target }) => note(target);

export function watchSound() {
  onAnyTree("playing", noteTarget);
  // The window hears nothing of an element that is not in the document.
  wrap(HTMLMediaElement.prototype, "play", (play, media) => {
    media.addEventListener("playing", noteTarget);
    return play();
  });
  wrap(window.AudioNode?.prototype, "connect", (connect, { context }, ...args) => {
    if (context instanceof AudioContext) {
      context.addEventListener("statechange", noteTarget);
      note(context);
    }
    return connect(...args);
  });
  wrap(window.SpeechSynthesis?.prototype, "speak", (speak, speech, utterance) => {
    utterance?.addEventListener?.("start", () => note(speech));
    return speak(utterance);
  });
}
