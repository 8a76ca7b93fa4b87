// What `npm start` offers in the playground.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { bundle } from "./bundler.mjs";
import { root } from "./tools.mjs";

/** @typedef {import("../src/js/cli/dev-server.js").PlaygroundOptions["sources"]} Sources */

/** A PDF with one line on each page, so that the viewer needs no network. @type {(lines: string[]) => string} */
function pdfOf(lines) {
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${lines.length}/Kids[${lines.map((_, page) => `${3 + 2 * page} 0 R`).join(" ")}]>>`,
    ...lines.flatMap((line, page) => {
      const text = `BT /F 22 Tf 48 150 Td (${line}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 560 300]/Contents ${4 + 2 * page} 0 R${font}>>`,
        `<</Length ${text.length}>>\nstream\n${text}\nendstream`,
      ];
    }),
  ];
  let [body, table] = ["%PDF-1.4\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  objects.forEach((object, index) => {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  });
  return `${body}${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF\n`;
}

/** @type {(overStdio: typeof import("../src/js/cli/dev.js").overStdio) => Promise<Sources>} */
export async function exampleSources(overStdio) {
  const pdf = join(root, "build/sample.pdf");
  await writeFile(
    pdf,
    pdfOf(["Turn the page, then open the Model panel.", "The model now knows that you are here."]),
  );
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
    return { ...example, group: "Official examples", connect: () => overStdio(process.execPath, args) };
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
 * @param {{ mcpUrl: string, token: string, pageOrigin: string, trustUrl: string,
 *   examples: { name: string, arguments: Record<string, unknown> }[] }} standIn
 * @returns {Sources}
 */
export function apostraSources({ mcpUrl, token, pageOrigin, trustUrl, examples }) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const shared = {
    group: "Local stand-ins",
    samples: Object.fromEntries(examples.map((call) => [call.name, call.arguments])),
    connect: () => new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }),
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
