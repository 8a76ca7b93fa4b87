// The widget of every benchmark. It times the calls that its input asks for, and draws its result.
import { App } from "@modelcontextprotocol/ext-apps";

const app = new App({ name: "bench", version: "1" }, {}, { autoResize: false });
app.ontoolinput = async ({ arguments: { name, count } }) => {
  if (!count) return;
  const call = () => app.callServerTool({ name, arguments: {} });
  for (let warm = 0; warm < count / 2; warm++) await call();
  const start = performance.now();
  for (let done = 0; done < count; done++) await call();
  await app.sendLog({ level: "info", data: (performance.now() - start) / count });
};
app.ontoolresult = ({ content }) => {
  document.body.append(content[0].text);
  requestAnimationFrame(() => app.sendLog({ level: "info", data: "drawn" }));
};
app.onteardown = () => ({});
app.connect();
