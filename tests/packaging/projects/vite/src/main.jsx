/** @jsxRuntime automatic */
import { clientCapabilities } from "casement";
import { CasementProvider, CasementWidget } from "casement/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { connect } from "../connect.js";

connect(clientCapabilities).then(async (client) => {
  const result = await client.callTool({ name: "get-time", arguments: {} });
  createRoot(document.getElementById("chat")).render(
    <StrictMode>
      <CasementProvider hostInfo={{ name: "consumer", version: "1.0.0" }} client={client}>
        <CasementWidget tool="get-time" arguments={{}} result={result} />
      </CasementProvider>
    </StrictMode>,
  );
});
