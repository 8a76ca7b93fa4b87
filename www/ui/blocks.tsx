import type { ReactElement } from "react";
import type { ContentBlock } from "../../src/js/page/core/index.js";
import { Code } from "./parts.js";

function Block({ block }: { block: ContentBlock }): ReactElement {
  const { type, text, data, mimeType, uri, resource } = block;
  if (type === "text") return <Code text={String(text)} />;
  const isMedia = typeof data === "string" && /^(image|audio)\/[\w.+-]+$/.test(String(mimeType));
  const src = isMedia ? `data:${mimeType};base64,${data}` : undefined;
  if (src && type === "image") return <img src={src} alt={`An image of type ${mimeType}`} />;
  if (src && type === "audio") return <audio src={src} controls />;
  return <Code text={`[${type}] ${uri ?? Object(resource).uri ?? ""}`} />;
}

/** The content of a result or a message. */
export function Blocks({ blocks }: { blocks: ContentBlock[] }): ReactElement {
  return (
    <>
      {blocks.map((block, index) => (
        <Block key={index} block={block} />
      ))}
    </>
  );
}
