// What a tool part shows in place of a widget.
import type { ReactElement } from "react";
import type { ToolResult } from "../../shared/types/mcp.js";
import type { WidgetStrings } from "../element/bar.js";
import { Failure } from "./notice.js";
import type { Labels, ToolPartView } from "./tool-view.js";

interface Props {
  view: ToolPartView;
  labels: Labels;
  strings?: Partial<WidgetStrings>;
  /** The button that has the focus is about to go. */
  onRetry(): void;
}

type Blocks = NonNullable<ToolResult["content"]>;

/** The `data:` addresses of the images, or of the sounds. */
const mediaIn = (blocks: Blocks, type: "image" | "audio"): string[] =>
  blocks
    .filter((block) => block?.type === type && /^(image|audio)\/[\w.+-]+$/.test(String(block.mimeType)))
    .map((block) => `data:${block.mimeType};base64,${block.data}`);

/** The addresses of the resources that are no widgets. */
const filesIn = (blocks: Blocks): string[] =>
  blocks
    .map((block) => Object(block?.resource).uri ?? block?.uri)
    .filter((uri) => typeof uri === "string" && !uri.startsWith("ui:"));

/** A product may give a long text a box that scrolls, which the keyboard must reach. */
const isLong = (text: string): boolean => text.split(/\n|.{60}/).length > 4;

export function Fallback({ view, labels, strings, onRetry }: Props): ReactElement {
  const { title, text, result, error, retry } = view;
  const blocks = Array.isArray(result?.content) ? result.content : [];
  const images = mediaIn(blocks, "image");
  const showsData = result?.structuredContent != null && images.length === 0;
  const shown =
    text || (showsData ? JSON.stringify(result.structuredContent, null, 2) : filesIn(blocks).join("\n"));
  const label = error?.code === "result-expired" ? labels.relaunch : labels.retry;
  function onClick(): void {
    onRetry();
    retry?.();
  }
  return (
    <div data-part="fallback" className="casement-result" tabIndex={isLong(shown) ? 0 : undefined}>
      {error && (
        <Failure
          summary={labels.unavailable}
          error={error}
          strings={strings}
          actions={retry && [{ label, onClick }]}
        />
      )}
      {shown || null}
      {images.map((src, at) => (
        <img key={at} src={src} alt={labels.image.replace("{tool}", () => title)} />
      ))}
      {mediaIn(blocks, "audio").map((src, at) => (
        <audio key={at} src={src} controls />
      ))}
    </div>
  );
}
