import { $, app, card, say, sayFailure, start } from "./shared.js";

await start("open_variant_gallery", ({ variants }, pageCall) => {
  async function choose(name) {
    const { structuredContent } = await pageCall("variant_gallery_page_select", { name });
    await app.updateModelContext({
      content: [{ type: "text", text: `The chosen variant is ${name}.` }],
      structuredContent,
    });
    say(`Chosen: ${name}`);
  }

  $("main").innerHTML = "<ul></ul>";
  for (const { name, hue } of variants) {
    const button = Object.assign(document.createElement("button"), { textContent: name });
    button.onclick = () => choose(name).catch(sayFailure);
    $("ul").append(card(button, hue));
  }
});
