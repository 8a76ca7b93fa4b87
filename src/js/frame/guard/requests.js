// Loads that fail where no event reaches the window.
import { reportLoad } from "./reports.js";

/** @type {(name: string, watch: (made: any) => void) => void} */
function watchInstances(name, watch) {
  const watched = new Proxy(Reflect.get(window, name), {
    construct(target, input, kind) {
      const made = Reflect.construct(target, input, kind);
      watch(made);
      return made;
    },
  });
  Reflect.set(window, name, watched);
}

export function watchRequests() {
  watchInstances("Image", (image) =>
    image.addEventListener("error", () => {
      const url = image.getAttribute("src");
      if (url && !image.isConnected) reportLoad("img", url);
    }),
  );
}
