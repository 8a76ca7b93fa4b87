// What a chat may do next. Both functions are plain: `reduce` takes an event, and `next` reads the messages.
import {
  isTask,
  isToolPart,
  isWidgetCall,
  originOf,
  questionOf,
  type ToolPart,
} from "../../shared/tool-part.js";
import type { SealedAnswer } from "../../shared/types/elicit.js";
import type { Message } from "./sdk.js";

const MOST_FROM_WIDGETS = 20;
/** Each turn costs a request to the model, and can open another widget that speaks. */
const MOST_UNPROMPTED_TURNS = 3;
/** Each pause starts the server's count of steps again, so the page keeps one for the whole reply. */
const MOST_STEPS = 25;

/** "clicked" is a widget's message with the user's click or key press behind it. */
export type Sender = "user" | "clicked" | "unprompted";

/** After "disconnected", the server may still be at work on the reply. */
export type End = "whole" | "broken" | "disconnected";

export interface Waiting<Sending> {
  sending: Sending;
  sender: Sender;
}

export interface State<Sending> {
  /** A chat that is not started, or is closed, does nothing by itself. */
  isStarted: boolean;
  requests: number;
  /** The page is running a widget's tools, or asking the product whether to go on. */
  work?: "calls" | "decision";
  /** Why the last reply may go on: it has ended or gained an output, the page has done what it waited for, or the product says so. */
  cue?: "changed" | "answered" | "decided";
  queue: Waiting<Sending>[];
  unpromptedLeft: number;
  /** By Stop or a lost connection, until the user acts. */
  isPaused: boolean;
  /** The user has sent a message while they could see what waits for them. */
  isTypedPast: boolean;
  /** By each question's `requestState`. One that is "over" takes no answer. */
  questions: Readonly<Record<string, SealedAnswer | "over">>;
}

export type Event<Sending> =
  | { type: "start" | "suspend" | "approval" | "output" | "request" | "calls" | "decision" }
  | { type: "queue" | "dequeue"; waiting: Waiting<Sending>; isBehindTask?: boolean }
  | { type: "discard"; waiting: Waiting<Sending>[] }
  | { type: "stop"; questions: string[] }
  | { type: "question"; state: string; answer: SealedAnswer | "over" }
  | { type: "requested"; end: End }
  | { type: "worked"; goesOn: boolean };

export type Action<Sending> =
  | { type: "send"; waiting: Waiting<Sending> }
  | { type: "calls"; calls: ToolPart[] }
  | { type: "go-on" | "decision" };

export const initial = <Sending>(): State<Sending> => ({
  isStarted: false,
  requests: 0,
  queue: [],
  unpromptedLeft: MOST_UNPROMPTED_TURNS,
  isPaused: false,
  isTypedPast: false,
  questions: {},
});

export const isWorking = ({ requests, work }: State<unknown>): boolean => requests > 0 || work !== undefined;

/** A timer that has filled the queue leaves room for a message that the user asked for. */
export const hasRoom = ({ queue }: State<unknown>, sender: Sender): boolean =>
  queue.filter((waiting) => waiting.sender === sender).length < MOST_FROM_WIDGETS;

export function reduce<Sending>(state: State<Sending>, event: Event<Sending>): State<Sending> {
  switch (event.type) {
    case "start":
    case "suspend":
      return { ...state, isStarted: event.type === "start" };
    case "queue": {
      const { sender } = event.waiting;
      const isIdle = !isWorking(state) && !event.isBehindTask;
      const isTypedPast = state.isTypedPast || (sender === "user" && (isIdle || state.isPaused));
      const isPaused = state.isPaused && sender === "unprompted";
      return { ...state, queue: [...state.queue, event.waiting], isPaused, isTypedPast };
    }
    case "dequeue": {
      const unpromptedLeft =
        event.waiting.sender === "unprompted" ? state.unpromptedLeft - 1 : MOST_UNPROMPTED_TURNS;
      const queue = state.queue.filter((waiting) => waiting !== event.waiting);
      return { ...state, queue, unpromptedLeft, isTypedPast: false };
    }
    case "discard":
      return {
        ...state,
        queue: state.queue.filter((waiting) => !event.waiting.includes(waiting)),
        isTypedPast: false,
      };
    case "stop": {
      const questions = {
        ...state.questions,
        ...Object.fromEntries(event.questions.map((one) => [one, "over" as const])),
      };
      return { ...state, questions, cue: undefined, isPaused: true, isTypedPast: false, unpromptedLeft: 0 };
    }
    case "question": {
      if (state.questions[event.state] === "over") return state;
      const questions = { ...state.questions, [event.state]: event.answer };
      return event.answer === "over"
        ? { ...state, questions }
        : { ...state, questions, cue: "answered", isPaused: false };
    }
    case "approval":
      return { ...state, cue: "answered", isPaused: false };
    case "output":
      return state.isPaused ? state : { ...state, cue: state.cue ?? "changed" };
    case "request":
      return { ...state, requests: state.requests + 1, cue: undefined, isPaused: false };
    case "requested": {
      const isPaused = state.isPaused || event.end === "disconnected";
      const cue = event.end === "whole" && !isPaused ? (state.cue ?? "changed") : undefined;
      return { ...state, requests: state.requests - 1, cue, isPaused };
    }
    case "calls":
    case "decision":
      return { ...state, work: event.type, cue: undefined };
    case "worked": {
      const cue = state.work === "decision" ? "decided" : "answered";
      return { ...state, work: undefined, cue: event.goesOn && !state.isPaused ? cue : state.cue };
    }
  }
}

export const lastCalls = (messages: Message[]): ToolPart[] => messages.at(-1)?.parts.filter(isToolPart) ?? [];

function lastStep(messages: Message[]): ToolPart[] {
  const { parts = [] } = messages.at(-1) ?? {};
  return parts.slice(parts.findLastIndex(({ type }) => type === "step-start") + 1).filter(isToolPart);
}

export function isOpenQuestion({ questions }: State<unknown>, part: ToolPart): boolean {
  const question = questionOf(part);
  return !!question && questions[question.requestState] === undefined;
}

/** The calls that wait for the user or for their task. */
const openCalls = (state: State<unknown>, messages: Message[]): ToolPart[] =>
  lastCalls(messages).filter((part) => part.state === "approval-requested" || isOpenQuestion(state, part));

export const awaitsUser = (state: State<unknown>, messages: Message[]): boolean =>
  openCalls(state, messages).some((part) => !isTask(questionOf(part)));

/** The reply is under way on an MCP server, and needs nothing of the user. */
export const awaitsTask = (state: State<unknown>, messages: Message[]): boolean =>
  openCalls(state, messages).length > 0 && !awaitsUser(state, messages);

/** They go with the next request. None is ever put in a message, so none is stored or given to the model. */
export const answersOf = ({ questions }: State<unknown>, messages: Message[]): SealedAnswer[] =>
  lastCalls(messages).flatMap((part) => {
    const answer = questions[questionOf(part)?.requestState ?? ""];
    return answer && answer !== "over" ? [answer] : [];
  });

const isApproved = (part: ToolPart): boolean =>
  part.state === "approval-responded" && part.approval?.approved === true;

/** One of the product's own, which the page has yet to give its output. */
const awaitsProduct = (part: ToolPart): boolean =>
  part.state === "input-available" && !originOf(part) && !Reflect.get(part, "providerExecuted");

function forReply<Sending>(
  state: State<Sending>,
  messages: Message[],
  asksProduct: boolean,
): Action<Sending> | "wait" | undefined {
  const step = lastStep(messages);
  // A call that came with a saved conversation may have run before the page was reloaded.
  const isDue = (part: ToolPart): boolean =>
    isApproved(part) || (state.cue === "changed" && part.state === "input-available");
  const calls = step.filter((part) => isWidgetCall(part) && isDue(part));
  if (state.cue && calls.length > 0) return { type: "calls", calls };
  if (awaitsUser(state, messages) || (state.cue && step.some(awaitsProduct))) return "wait";
  // A task that has ended or asks need not wait for the others.
  const hasNews = state.cue === "answered" && answersOf(state, messages).length > 0;
  if (awaitsTask(state, messages) && !hasNews) return "wait";
  const steps = messages.at(-1)?.parts.filter(({ type }) => type === "step-start").length ?? 0;
  // What the user has just answered must be acted on, however long the reply is.
  const hasAnswer = step.some((part) => part.state === "approval-responded" || questionOf(part));
  if (messages.at(-1)?.role !== "assistant") return undefined;
  if (steps >= MOST_STEPS && !(hasAnswer && state.cue === "answered")) return undefined;
  // An edit may have replaced the reply that was answered with one that waits for nothing.
  const isAnswered = hasNews || (state.cue === "answered" && step.length > 0);
  if (isAnswered || state.cue === "decided") return { type: "go-on" };
  return state.cue && asksProduct ? { type: "decision" } : undefined;
}

/** `asksProduct`: the product has a `sendAutomaticallyWhen`. */
export function next<Sending>(
  state: State<Sending>,
  messages: Message[],
  asksProduct: boolean,
): Action<Sending> | undefined {
  if (!state.isStarted || state.isPaused || isWorking(state)) return undefined;
  // Only the user may pass over what waits for them.
  const action = state.isTypedPast ? undefined : forReply(state, messages, asksProduct);
  if (action) return action === "wait" ? undefined : action;
  const waiting = state.queue.find(({ sender }) => sender !== "unprompted" || state.unpromptedLeft > 0);
  return waiting && { type: "send", waiting };
}

/** Whether a call of the last message that has no result may still get one. */
export function mayFinish(state: State<unknown>, messages: Message[], part: ToolPart): boolean {
  if (part.state === "approval-requested") return true;
  const question = questionOf(part);
  if (question && state.questions[question.requestState] === "over") return false;
  if (isWorking(state) || state.cue === "answered") return true;
  if (state.cue && awaitsProduct(part)) return true;
  return (part.state === "approval-responded" || !!question) && openCalls(state, messages).length > 0;
}
