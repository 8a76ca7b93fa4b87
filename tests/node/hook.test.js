// When `useWiredChat` keeps its chat, under React's own renderer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Chat } from "@ai-sdk/react";
import { useWiredChat } from "casement/react";
import { remoteClient } from "casement/remote";
import { renderHook } from "../support/hook.js";

const hostInfo = { name: "test", version: "1" };
const PLACES = {
  client: (client) => ({ client }),
  servers: (client) => ({ servers: { shop: { client } } }),
};

for (const [place, optionsWith] of Object.entries(PLACES)) {
  test(`a remoteClient that is written in the render keeps the chat until its options change, as ${place}`, (t) => {
    const useChat = ([url, options]) =>
      useWiredChat(Chat, { hostInfo, ...optionsWith(remoteClient(url, options)) });
    const page = renderHook(useChat, ["/a"]);
    t.after(page.unmount);
    function isKeptFor(...given) {
      const before = page.current;
      page.render(given);
      return page.current === before;
    }
    const [ada, bob] = [() => ({ user: "ada" }), () => ({ user: "bob" })];
    assert.equal(isKeptFor("/a"), true);
    assert.equal(isKeptFor("/b"), false);
    for (const [first, same, other] of [
      [ada(), ada(), bob()],
      [ada, ada, bob],
    ]) {
      const kept = [first, same, other].map((headers) => isKeptFor("/b", { headers }));
      assert.deepEqual(kept, [false, true, false]);
    }
  });

  test(`the host gets the very client that was given, as ${place}`, (t) => {
    const client = remoteClient("/a");
    const page = renderHook(() => useWiredChat(Chat, { hostInfo, ...optionsWith(client) }));
    t.after(page.unmount);
    const part = { type: "dynamic-tool", toolMetadata: { casement: { server: "shop", tool: "card" } } };
    assert.equal(page.current.hostOf(part).state.options.client, client);
  });
}
