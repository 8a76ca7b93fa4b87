// Names the switch behind a call that the browser would refuse in silence, or with a nameless error.
import { wrap } from "./hooks.js";
import { reportLack } from "./reports.js";

/** @type {(owner: object | undefined, name: string, lackOf: (input: any) => string) => void} */
const reportRefusal = (owner, name, lackOf) =>
  wrap(owner, name, (call, _, ...args) =>
    call(...args).catch((/** @type {Error} */ error) => {
      if (/NotAllowed|Security/.test(error.name) || name === "requestFullscreen")
        reportLack(lackOf(args[0]), error);
      throw error;
    }),
  );

/** @type {(hasModals: boolean) => void} */
export function watchFeatures(hasModals) {
  for (const name of hasModals ? [] : ["alert", "confirm", "prompt", "print"])
    wrap(window, name, (call, _, ...args) => (reportLack("modals"), call(...args)));
  for (const name of ["writeText", "write"])
    reportRefusal(window.Clipboard?.prototype, name, () => "clipboardWrite");
  reportRefusal(window.MediaDevices?.prototype, "getUserMedia", (wanted) =>
    wanted?.video ? "camera" : "microphone",
  );
  reportRefusal(Element.prototype, "requestFullscreen", () => "fullscreen");
  for (const name of ["getCurrentPosition", "watchPosition"]) {
    wrap(window.Geolocation?.prototype, name, (locate, _, onFound, onError, options) => {
      /** @type {PositionErrorCallback} */
      const onRefused = (error) => (
        error.code === error.PERMISSION_DENIED && reportLack("geolocation"),
        onError?.(error)
      );
      return locate(onFound, onRefused, options);
    });
  }
}
