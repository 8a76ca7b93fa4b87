// The saved call that each page shows.
export const hostInfo = { name: "Bench", version: "1" };
export const { sandboxUrl } = document.body.dataset;
export const container = document.querySelector("#chat");
export const call = { tool: "show", arguments: {}, result: { content: [{ type: "text", text: "Done" }] } };

let onDrawn;
window.drawn = new Promise((resolve) => (onDrawn = resolve));
export const onLog = () => onDrawn(performance.now());
