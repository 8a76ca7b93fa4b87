// The widget of every benchmark: it times the calls that its input asks for.
import { App } from "@modelcontextprotocol/ext-apps";

const app = new App({ name: "bench", version: "1" }, {}, { autoResize: false });
app.ontoolinput = async ({ arguments: { name, count } }) => {
  const call = () => app.callServerTool({ name, arguments: {} });
  for (let warm = 0; warm < count / 2; warm++) await call();
  const start = performance.now();
  for (let done = 0; done < count; done++) await call();
  await app.sendLog({ level: "info", data: (performance.now() - start) / count });
};
app.onteardown = () => ({});
app.connect();
