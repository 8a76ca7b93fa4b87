// A savings calculator, streamed as the arguments of a `show_widget` call.
import type { JsonObject } from "../../src/js/page/core/index.js";
import { createWidget } from "../../src/js/page/generative/index.js";
import { playScript, type Playing, type PlayOptions } from "./scripted.js";

const YEARS = 20;

function bars(monthly: number, rate: number): string {
  const worth = (years: number): number =>
    (monthly * ((1 + rate / 1200) ** (12 * years) - 1)) / (rate / 1200);
  const share = (amount: number): string => ((100 * amount) / worth(YEARS)).toFixed(1);
  const bar = (year: number): string =>
    `  <div><i style="height:${share(worth(year))}%"></i><b style="height:${share(monthly * 12 * year)}%"></b></div>`;
  return Array.from({ length: YEARS }, (_, index) => bar(index + 1)).join("\n");
}

const code = `<style>
  body { padding: 20px; font-size: 14px; border: 1px solid var(--color-border-primary); border-radius: 12px }
  h2 { margin: 0; font-size: 14px; font-weight: 500; color: var(--color-text-secondary) }
  #total { font-size: 32px; font-weight: 600; line-height: 1.3 }
  .chart { display: flex; gap: 4px; height: 150px; margin-top: 8px }
  .chart div { flex: 1; position: relative }
  .chart i, .chart b { position: absolute; inset: auto 0 0; border-radius: 3px 3px 0 0; background: var(--growth) }
  .chart b { background: var(--accent); border-radius: 0 }
  .axis { display: flex; justify-content: space-between; margin: 6px 0 16px; font-size: 12px; color: var(--color-text-secondary) }
  .key { display: inline-block; width: 9px; height: 9px; margin: 0 5px; border-radius: 2px }
  form { display: flex; flex-wrap: wrap; gap: 12px 24px; align-items: end }
  label { flex: 1 1 150px }
  output { float: right; font-weight: 600 }
  input { display: block; width: 100%; margin: 6px 0 0; accent-color: var(--accent) }
  button { padding: 8px 14px; border: 0; border-radius: 8px; background: var(--accent); color: var(--on-accent); cursor: pointer }
</style>
<h2>Your savings after ${YEARS} years</h2>
<div id="total">$123,310</div>
<div class="chart" role="img" aria-label="Savings by year, as deposits and interest">
${bars(300, 5)}
</div>
<div class="axis">
  <span>Year 1</span>
  <span><i class="key" style="background:var(--accent)"></i>Deposits <i class="key" style="background:var(--growth)"></i>Interest</span>
  <span>Year ${YEARS}</span>
</div>
<form>
  <label>Each month <output id="monthly-text">$300</output><input id="monthly" type="range" min="50" max="1500" step="50" value="300"></label>
  <label>Interest <output id="rate-text">5%</output><input id="rate" type="range" min="1" max="12" step="0.5" value="5"></label>
  <button>Ask about this plan</button>
</form>
<script>
  const $ = (id) => document.getElementById(id);
  const dollars = (amount) => "$" + Math.round(amount).toLocaleString("en-US");
  function draw() {
    const monthly = +$("monthly").value, rate = $("rate").value / 1200;
    const worth = (years) => (monthly * ((1 + rate) ** (12 * years) - 1)) / rate;
    document.querySelectorAll(".chart div").forEach((bar, index) => {
      bar.firstChild.style.height = (100 * worth(index + 1)) / worth(${YEARS}) + "%";
      bar.lastChild.style.height = (1200 * monthly * (index + 1)) / worth(${YEARS}) + "%";
    });
    $("total").textContent = dollars(worth(${YEARS}));
    $("monthly-text").value = dollars(monthly);
    $("rate-text").value = $("rate").value + "%";
  }
  document.addEventListener("DOMContentLoaded", () => {
    for (const [id, value] of Object.entries(casement.widgetState ?? {})) $(id).value = value;
    draw();
  });
  document.forms[0].addEventListener("change", () => setWidgetState({ monthly: $("monthly").value, rate: $("rate").value }));
  document.forms[0].addEventListener("input", draw);
  document.forms[0].addEventListener("submit", (event) => {
    event.preventDefault();
    sendPrompt("Is " + $("monthly-text").value + " a month at " + $("rate-text").value + " a realistic plan?");
  });
</script>`;

const variables = {
  "--accent": "light-dark(#0f6b63, #6bd6c5)",
  "--growth": "light-dark(#9fd3cb, #2c6b62)",
  "--on-accent": "light-dark(#ffffff, #06211d)",
};

export async function play(container: HTMLElement, options: PlayOptions): Promise<Playing> {
  const title = "Savings calculator";
  const text = JSON.stringify({ title, code });
  let { theme, sandboxUrl } = options;
  let widgetState: JsonObject | null = null;
  const show = (): ReturnType<typeof createWidget> =>
    createWidget({
      container,
      title,
      sandboxUrl,
      theme: { colorScheme: theme, variables },
      widgetState,
      onWidgetState: (state) => (widgetState = state),
      onPrompt: options.onMessage,
      onDiagnostic: options.onDiagnostic,
    });
  let widget = await show();
  const script = playScript(container, text, { write: widget.writeArguments, end: widget.end });
  function close(): Promise<void> {
    script.stop();
    return widget.close();
  }
  return {
    setTheme: (next) => widget.setTheme((theme = next)),
    async move(next) {
      if (next === sandboxUrl) return;
      sandboxUrl = next;
      await close();
      widget = await show();
      widget.writeArguments(text);
      void widget.end();
    },
    close,
  };
}
