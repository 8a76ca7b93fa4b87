// What `npm start` offers in the playground.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bundle } from "./bundler.mjs";
import { root } from "./tools.mjs";

/** @typedef {import("../src/js/cli/dev-server.js").PlaygroundOptions["sources"]} Sources */

/** The tests' files have no types, so their paths are kept from the type checker. @type {(path: string) => Promise<any>} */
export const fromTests = (path) => import(new URL(`../tests/${path}`, import.meta.url).href);

/** @type {(commandTarget: typeof import("../src/js/cli/dev.js").commandTarget) => Promise<Sources>} */
export async function exampleSources(commandTarget) {
  const pdf = join(root, "build/sample.pdf");
  const { pdfWithPages } = await fromTests("support/pdf.js");
  await writeFile(pdf, pdfWithPages(["Turn the page.", "The model sees this."]));
  /** @type {Sources} */
  const examples = [
    { id: "cohort-heatmap", title: "Cohort heatmap", about: "Its filters call the tool again." },
    { id: "budget-allocator", title: "Budget allocator", about: "Sliders and charts on a canvas." },
    { id: "system-monitor", title: "System monitor", about: "Polls a tool that the model cannot see." },
    {
      id: "threejs",
      title: "Three.js",
      about: "A 3D scene from code. Needs eval.",
      policy: { features: ["eval"] },
    },
    {
      id: "pdf",
      title: "PDF viewer",
      about: "Tells the model what is on screen. Needs data: scripts.",
      policy: { features: ["data-scripts"] },
      samples: { display_pdf: { url: pdf } },
    },
    { id: "basic-vanillajs", title: "Basics, plain JS", about: "A tool call, a message, a log and a link." },
    { id: "basic-react", title: "Basics, React", about: "The same widget, written in React." },
    { id: "basic-vue", title: "Basics, Vue", about: "The same widget, written in Vue." },
  ];
  return examples.map((example) => {
    const script = join(root, "node_modules", `@modelcontextprotocol/server-${example.id}`, "dist/index.js");
    // Without --stdio these servers listen on every interface.
    const args = [script, "--stdio", ...(example.id === "pdf" ? [pdf] : [])];
    return { ...commandTarget([process.execPath, ...args]), ...example, group: "Official examples" };
  });
}

/** Builds the demos into `outdir`. They are no part of the package. @type {(outdir: string) => Promise<Sources>} */
export async function demoSources(outdir) {
  const demos = [
    { id: "generative", title: "Streamed HTML", about: "A widget appears as a model would write it." },
    { id: "spec", title: "Spec mode", about: "Streamed JSON, drawn with the host's components." },
  ];
  const entryPoints = demos.map(({ id }) => `www/demos/${id}.ts`);
  await bundle({ entryPoints, outdir, format: "esm", splitting: true });
  return demos.map((demo) => ({ ...demo, group: "Scripted streams", demo: `/${demo.id}.js` }));
}

/**
 * @param {typeof import("../src/js/cli/dev.js").urlTarget} urlTarget
 * @param {{ mcpUrl: string, token: string, pageOrigin: string, trustUrl: string,
 *   examples: { name: string, arguments: Record<string, unknown> }[] }} standIn
 * @returns {Sources}
 */
export function apostraSources(urlTarget, { mcpUrl, token, pageOrigin, trustUrl, examples }) {
  const shared = {
    ...urlTarget(mcpUrl, [`Authorization: Bearer ${token}`]),
    group: "Local stand-ins",
    samples: Object.fromEntries(examples.map((call) => [call.name, call.arguments])),
  };
  return [
    {
      ...shared,
      id: "apostra",
      title: "Apostra, fallback",
      about: "Its widgets with no page trusted, so no uploads.",
    },
    {
      ...shared,
      id: "apostra-pages",
      title: "Apostra, trusted pages",
      about: "Its widgets as HTTPS pages, with uploads.",
      policy: { pageOrigins: [pageOrigin], pageParams: { "product-brand": "new" } },
      certificateUrl: trustUrl,
    },
  ];
}
