"use client";

import { CasementProvider, CasementToolPart } from "casement/react";
import { remoteClient } from "casement/remote";

const client = remoteClient("/api/widgets");
const time = "2020-01-01T00:00:00.000Z";
const output = { content: [{ type: "text", text: time }], structuredContent: { time } };

export default function Page() {
  return (
    <CasementProvider hostInfo={{ name: "consumer", version: "1.0.0" }} client={client}>
      <CasementToolPart
        part={{ type: "tool-get-time", toolCallId: "1", state: "output-available", output }}
      />
    </CasementProvider>
  );
}
