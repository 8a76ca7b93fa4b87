// Names the switch behind a call that the browser would refuse in silence, or with a nameless error.
import { wrap } from "./hooks.js";
import { reportLack } from "./reports.js";

/** @type {(lack: string) => (error: unknown) => never} */
const rethrowAs = (lack) => (error) => {
  reportLack(lack, error);
  throw error;
};

/** @type {(owner: object | undefined, name: string, lackOf: (input: any) => string) => void} */
const reportRefusal = (owner, name, lackOf) =>
  wrap(owner, name, (call, _, ...args) =>
    call(...args).catch((/** @type {Error} */ error) => {
      if (/NotAllowed|Security/.test(error.name)) reportLack(lackOf(args[0]), error);
      throw error;
    }),
  );

/** Calls that no frame of Casement's is allowed, however each engine shows its refusal. */
function watchUnavailable() {
  /** @type {[owner: object | undefined, lack: string, ...names: string[]][]} */
  const calls = [
    [Element.prototype, "fullscreen", "requestFullscreen"],
    [Element.prototype, "pointer-lock", "requestPointerLock"],
    [window.MediaDevices?.prototype, "screen-capture", "getDisplayMedia"],
    [window, "file-picker", "showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"],
  ];
  for (const [owner, lack, ...names] of calls) {
    for (const name of names) {
      wrap(owner, name, (call, _, ...args) => {
        reportLack(lack);
        return call(...args)?.catch(rethrowAs(lack));
      });
    }
  }
}

/**
 * No CSP governs WebRTC, and under the proxy's Connection-Allowlist Chromium ends the whole process
 * of a page that tries it. An error is something that a widget can catch.
 */
function refuseWebRtc() {
  const original = window.RTCPeerConnection;
  if (!original) return;
  const refusing = new Proxy(original, {
    construct() {
      const error = new DOMException("A widget may not use WebRTC.", "NotAllowedError");
      reportLack("webrtc", error);
      throw error;
    },
  });
  original.prototype.constructor = refusing;
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"])
    if (name in window) Reflect.set(window, name, refusing);
}

/** @type {(hasModals: boolean) => void} */
export function watchFeatures(hasModals) {
  for (const name of hasModals ? [] : ["alert", "confirm", "prompt", "print"])
    wrap(window, name, (call, _, ...args) => (reportLack("modals"), call(...args)));
  for (const name of ["writeText", "write"])
    reportRefusal(window.Clipboard?.prototype, name, () => "clipboardWrite");
  for (const name of ["readText", "read"])
    reportRefusal(window.Clipboard?.prototype, name, () => "clipboard-read");
  reportRefusal(window.MediaDevices?.prototype, "getUserMedia", (wanted) =>
    wanted?.video ? "camera" : "microphone",
  );
  watchUnavailable();
  refuseWebRtc();
  for (const name of ["getCurrentPosition", "watchPosition"]) {
    wrap(window.Geolocation?.prototype, name, (locate, _, onFound, onError, options) => {
      /** @type {PositionErrorCallback} */
      const onRefused = (error) => (
        error.code === error.PERMISSION_DENIED && reportLack("geolocation", error),
        onError?.(error)
      );
      return locate(onFound, onRefused, options);
    });
  }
}
