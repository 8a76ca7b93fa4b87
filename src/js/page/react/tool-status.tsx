// What a tool part shows above its widget.
import { createElement, Fragment, type ReactElement, type ReactNode, useEffect, useState } from "react";
import { isSignIn } from "../../shared/sign-in.js";
import { isCleared, questionOf, type ToolPart, type ToolState } from "../../shared/tool-part.js";
import { adoptLook } from "../look/sheet.js";
import { visible } from "../look/visible.js";
import { inWords } from "../look/words.js";
import { Notice } from "./notice.js";
import type { Labels, ToolPartView } from "./tool-view.js";

type Loaded = typeof import("./tool-arguments.js");

interface Props {
  view: ToolPartView;
  labels: Labels;
  /** With it, a call that awaits approval has buttons. */
  onAnswer?(approved: boolean): void;
}

/** The name is set apart, since a server's title is seldom written to fit in a sentence. */
const withName = (label: string, name: string): ReactNode =>
  label.split("{tool}").map((piece, at) => (
    <Fragment key={at}>
      {at > 0 && <bdi className="casement-name">{visible(name)}</bdi>}
      {piece}
    </Fragment>
  ));

function labelOf(state: ToolState, part: ToolPart): keyof Labels {
  if (isSignIn(questionOf(part))) return state === "question" ? "signingIn" : state;
  return state === "stopped" && isCleared(part) ? "interrupted" : state;
}

/** Where its script cannot be loaded, the user can still read what they are asked to allow. */
const AS_JSON: Loaded = { drawValues: (input) => visible(JSON.stringify(input ?? {})), styles: "" };

/** Many products never ask for approval, so what draws the arguments is downloaded with the first. */
function useLoaded(isAsking: boolean): Loaded | undefined {
  const [loaded, setLoaded] = useState<Loaded>();
  useEffect(() => {
    if (isAsking) import("./tool-arguments.js").then(setLoaded, () => setLoaded(AS_JSON));
  }, [isAsking]);
  return isAsking ? loaded : undefined;
}

export function Status({ view: { state, tool, title, part }, labels, onAnswer }: Props): ReactElement {
  const label = labels[labelOf(state, part)];
  const actions = onAnswer && [
    { label: labels.deny, onClick: () => onAnswer(false) },
    { label: labels.approve, onClick: () => onAnswer(true), isPrimary: true },
  ];
  const isAsking = state === "approval";
  // The buttons wait for what they agree to.
  const loaded = useLoaded(isAsking);
  const values = loaded?.drawValues<ReactElement>(part.input, labels, createElement);
  // One tree for every state, since a screen reader announces only a change to a status that was there before.
  return (
    <div
      className={isAsking ? "casement-status" : "casement-line"}
      data-part="status"
      hidden={state === "done"}
    >
      <Notice isPlain={!isAsking} actions={loaded && actions}>
        <div role="status">{withName(label, title === tool ? inWords(tool) : title)}</div>
        {values && (
          <div data-part="arguments" ref={(box) => adoptLook(box, loaded?.styles)}>
            {values}
          </div>
        )}
      </Notice>
    </div>
  );
}
