// Starting turns, and drawing their events once a frame.

import { Channel } from "@tauri-apps/api/core";
import { create } from "zustand";
import { commands, type Decision, type Id, type TurnEvent, type TurnResult } from "../core/bindings";
import { refresh } from "../core/reports";
import { dismissAlert, showAlert } from "./alert";
import { announce, cutAt, ensureConversation, reload, showLatest, useConversation } from "./conversation";
import { giveBack } from "./drafts";
import { advance, type Live, QUIET } from "./live";
import { announcePlan, setStrip } from "./plans";

/** A hidden window gets no frames, so its backlog is bounded by this instead. */
const MAX_BACKLOG = 200;

/** The conversations in which this window runs a turn, or waits to. */
export const useTurns = create<Record<string, Live | undefined>>(() => ({}));

/** The conversations whose turn ended while another was open. */
export const useUnread = create<Record<string, boolean>>(() => ({}));
useConversation.subscribe(({ id }, before) => id && id !== before.id && useUnread.setState({ [id]: false }));

const openCalls = new Map<string, number>();
let backlog: { conversation: string; event: TurnEvent }[] = [];
let lastSaved: Promise<void> = Promise.resolve();

export function send(text: string): void {
  say(text, (id, events) => commands.send(id, text, events));
}

export function startPlan(goal: string): void {
  say(`/plan start ${goal}`, (id, events) => commands.startPlan(id, goal, events));
}

/** Each message waits until the one before it is on disk, so that they keep their order. */
function say(text: string, deliver: (conversation: string, events: Channel<TurnEvent>) => Promise<TurnResult>): void {
  const typedIn = useConversation.getState().id;
  const target = ensureConversation().catch((thrown) => {
    giveBack(typedIn, text);
    showAlert(thrown);
  });
  lastSaved = lastSaved.then(async () => {
    const id = await target;
    if (!id) return;
    setStrip(id, { isNews: false });
    const start = sending(id, text, (events) => deliver(id, events));
    await new Promise<void>((saved) => run(id, start, saved).then(saved));
  });
}

export function decide(conversation: string, decisions: Decision[]): void {
  void run(conversation, (events) => commands.decide(decisions, events));
}

/** A refused edit goes to the composer. */
export function editMessage(conversation: string, message: Id, text: string): void {
  cutAt(message);
  void run(
    conversation,
    sending(conversation, text, (events) => commands.editMessage(conversation, message, text, events)),
  );
}

type Start = (events: Channel<TurnEvent>) => Promise<TurnResult>;

function sending(conversation: string, text: string, start: Start): Start {
  return (events) =>
    start(events).catch((thrown) => {
      giveBack(conversation, text);
      throw thrown;
    });
}

export function retry(conversation: string): void {
  void run(conversation, (events) => commands.retry(conversation, events));
}

export function retryStronger(conversation: string): void {
  void run(conversation, (events) => commands.retryStronger(conversation, events));
}

export function answer(conversation: string, option: number): void {
  void run(conversation, (events) => commands.answer(conversation, option, events));
}

export function finalizePlan(conversation: string): void {
  void run(conversation, (events) => commands.finalizePlan(conversation, events));
}

export function stop(conversation: string): void {
  commands.cancel(conversation).catch(showAlert);
}

async function run(conversation: string, start: Start, onFirstEvent?: () => void): Promise<void> {
  let phase: "starting" | "running" | "over" = "starting";
  const events = new Channel<TurnEvent>((event) => {
    // An event can arrive after the result, and by then the log has it.
    if (phase === "over") return;
    enqueue(conversation, event);
    if (phase === "starting") onFirstEvent?.();
    if (phase === "starting" || (event.type === "entry" && event.entry.type === "user")) refresh();
    phase = "running";
  });
  dismissAlert();
  if (useConversation.getState().id === conversation) showLatest();
  count(conversation, 1);
  const result = await start(events).catch(showAlert);
  phase = "over";
  flush();
  await reload();
  count(conversation, -1);
  refresh();

  const isOpen = useConversation.getState().id === conversation;
  if (!isOpen) useUnread.setState({ [conversation]: true });
  const waiting = result?.pending[0];
  if (waiting && !openCalls.get(conversation) && !(isOpen && document.hasFocus()))
    commands.callForApproval(waiting.id).catch(showAlert);

  // A failure is normally a halt in the transcript, but a full disk cannot even log that.
  const error = result?.error;
  const shown = useConversation.getState().view?.entries;
  if (
    error &&
    (isOpen || error.code === "disk_full") &&
    !shown?.some((entry) => entry.type === "halt" && entry.message === error.message)
  )
    showAlert(error);
}

function count(conversation: string, change: number): void {
  const calls = (openCalls.get(conversation) ?? 0) + change;
  openCalls.set(conversation, calls);
  useTurns.setState((turns) => ({ [conversation]: calls ? (turns[conversation] ?? QUIET) : undefined }));
}

function enqueue(conversation: string, event: TurnEvent): void {
  const last = backlog.at(-1);
  if (!last) requestAnimationFrame(flush);
  if (last?.conversation === conversation && last.event.type === "text" && event.type === "text") {
    last.event.text += event.text;
  } else if (backlog.push({ conversation, event }) >= MAX_BACKLOG) {
    flush();
  }
}

function flush(): void {
  const due = backlog;
  backlog = [];
  for (const { conversation, event } of due) {
    if (event.type === "entry") announce(conversation, event.entry);
    if (event.type === "plan") announcePlan(conversation);
    useTurns.setState((turns) => ({ [conversation]: advance(turns[conversation] ?? QUIET, event) }));
  }
}

/** Whether a turn runs in the open conversation, here or in another program. */
export function useIsRunning(): boolean {
  const id = useConversation((open) => open.id);
  const isRunningHere = useTurns((turns) => id !== null && turns[id] !== undefined);
  return useConversation((open) => open.view?.state === "running") || isRunningHere;
}
