import { $, app, card, say, sayFailure, start } from "./shared.js";

function list({ items }) {
  $("ul").replaceChildren(...items.map(({ name, hue }) => card(name, hue)));
  say(`Creatives: ${items.length}`);
}

await start("open_creative_library", (launch, pageCall) => {
  $("main").innerHTML = `
    <form>
      <input id="query" type="search" aria-label="Name" placeholder="Name">
      <select id="lens" aria-label="Lens"><option>all<option>image<option>video</select>
      <button id="search" type="button">Search</button>
    </form>
    <ul></ul>
    <a id="help">About Creative Library</a>`;
  list(launch);

  const search = () =>
    pageCall("creative_library_page_search", { query: $("#query").value, lens: $("#lens").value })
      .then((result) => list(result.structuredContent))
      .catch(sayFailure);
  $("#search").onclick = $("#lens").onchange = search;
  $("#query").addEventListener("keydown", ({ key }) => key === "Enter" && search());
  $("form").onsubmit = (event) => event.preventDefault();

  $("#help").href = launch.help_url;
  $("#help").onclick = async (event) => {
    event.preventDefault();
    const { isError } = await app
      .openLink({ url: $("#help").getAttribute("href") })
      .catch(() => ({ isError: true }));
    say(isError ? "The host refused the link." : "The host opened the link.");
  };
});
