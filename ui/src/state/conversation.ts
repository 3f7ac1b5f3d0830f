// The open conversation, as the core last reported it.

import { create } from "zustand";
import { type ConversationView, commands, type Entry, type Id, type PageView, type Problem } from "../core/bindings";
import { asProblem } from "../core/problem";
import { dismissAlert, showAlert } from "./alert";
import { giveBack, setDraft, useDrafts } from "./drafts";

interface Open {
  /** `null` for a new conversation, until something is done in it. */
  id: string | null;
  view: ConversationView | null;
  /** The entry at which it was opened, from a search or a fact. */
  hit: Id | null;
  /** Set while the entries around the hit do not reach the conversation's end. */
  excerpt: Omit<PageView, "view"> | null;
  /** Why there is no view. */
  problem?: Problem;
}

export const useConversation = create<Open>(() => ({ id: null, view: null, hit: null, excerpt: null }));

let reading: Promise<void> = Promise.resolve();
let isReloadWaiting = false;
let creating: Promise<string> | null = null;
/** Entries announced while a read is under way, which it may have missed. */
let announced: Entry[] = [];

export function openConversation(id: string | null, hit: Id | null = null): void {
  if (hit === null && id === useConversation.getState().id) return;
  creating = null;
  dismissAlert();
  useConversation.setState({ id, view: null, hit, excerpt: null, problem: undefined });
  void reload();
}

/** Leaves the hit, for the conversation as it now stands. */
export function showLatest(): void {
  const { view, hit, excerpt } = useConversation.getState();
  if (hit === null) return;
  useConversation.setState({ view: excerpt ? null : view, hit: null, excerpt: null });
  void reload();
}

/** The id of the open conversation, which is made now if it is new. */
export async function ensureConversation(): Promise<string> {
  const { id } = useConversation.getState();
  if (id) return id;
  creating ??= commands.newConversation();
  const mine = creating;
  try {
    const made = await mine;
    if (creating === mine) {
      giveBack(made, useDrafts.getState()[""] ?? "");
      setDraft(null, "");
      openConversation(made);
    }
    return made;
  } finally {
    if (creating === mine) creating = null;
  }
}

export function announce(conversation: string, entry: Entry): void {
  const { id, view, excerpt } = useConversation.getState();
  if (id !== conversation || excerpt) return;
  announced.push(entry);
  if (view) useConversation.setState({ view: withEntries(view, [entry]) });
}

/** Drops a message and what follows it from the screen, as an edit is about to. */
export function cutAt(message: Id): void {
  const { view } = useConversation.getState();
  if (view) useConversation.setState({ view: { ...view, entries: view.entries.filter(({ id }) => id < message) } });
}

export function reload(): Promise<void> {
  if (isReloadWaiting) return reading;
  isReloadWaiting = true;
  return read(async ({ id, view, hit }) => {
    isReloadWaiting = false;
    if (!id) return { view: null };
    return hit === null ? { view: await readAgain(id, view) } : readAround(id, hit, view, view?.entries.at(-1)?.id);
  });
}

export function showEarlier(): Promise<void> {
  return read(async ({ view }) => ({
    view: view?.earlier == null ? view : withPage(view, await commands.view(view.id, view.earlier)),
  }));
}

export function showLater(): Promise<void> {
  return read(async ({ view, hit, excerpt }) =>
    view && hit !== null && excerpt?.later ? readAround(view.id, hit, view, excerpt.later) : { view },
  );
}

/** For anything else that briefly holds the conversation. */
export function betweenReads<T>(work: () => Promise<T>): Promise<T> {
  const done = reading.then(work);
  reading = Promise.allSettled([done]).then(() => {});
  return done;
}

/** One read at a time: a read briefly holds the conversation, so a second would take it for running. */
function read(next: (open: Open) => Promise<Partial<Open>>): Promise<void> {
  reading = reading.then(async () => {
    const open = useConversation.getState();
    const isStillOpen = () => useConversation.getState().id === open.id && useConversation.getState().hit === open.hit;
    announced = [];
    try {
      const { view, ...rest } = await next(open);
      if (view && isStillOpen()) useConversation.setState({ ...rest, view: withEntries(view, announced) });
    } catch (thrown) {
      if (!isStillOpen()) return;
      const problem = asProblem(thrown);
      if (problem.code === "not_found") return open.hit === null ? openConversation(null) : showLatest();
      if (open.view) showAlert(problem);
      else useConversation.setState({ problem });
    }
  });
  return reading;
}

/** Reads back as far as is already shown, so that the top of the transcript stays where it is. */
async function readAgain(id: string, shown: ConversationView | null): Promise<ConversationView> {
  let view = await commands.view(id, null);
  if (!shown) return view;
  const floor = shown.earlier ?? 0;
  while (view.earlier !== null && view.earlier > floor) view = withPage(view, await commands.view(id, view.earlier));
  const above = view.entries.filter((entry) => entry.id > floor);
  const isSameBranch = above[0] !== undefined && above[0].id === shown.entries[0]?.id;
  return isSameBranch ? { ...view, entries: above, earlier: shown.earlier } : view;
}

/** The page of the hit, with the pages that are shown above it and those up to `last` below it. */
async function readAround(id: string, hit: Id, shown: ConversationView | null, last = 0): Promise<Partial<Open>> {
  let { view, later, abandoned } = await commands.viewAt(id, hit);
  while (shown && view.earlier !== null && view.earlier > (shown.earlier ?? 0)) {
    view = withPage(view, await commands.view(id, view.earlier));
  }
  while (later !== null && later <= last) {
    const page = await commands.viewLater(id, later);
    view = withEntries({ ...view, versions: [...view.versions, ...page.view.versions] }, page.view.entries);
    later = page.later;
  }
  return { view, excerpt: later !== null || abandoned ? { later, abandoned } : null };
}

function withPage(view: ConversationView, page: ConversationView): ConversationView {
  return {
    ...view,
    entries: [...page.entries, ...view.entries],
    versions: [...page.versions, ...view.versions],
    earlier: page.earlier,
  };
}

function withEntries(view: ConversationView, entries: Entry[]): ConversationView {
  const last = view.entries.at(-1)?.id ?? 0;
  const fresh = entries.filter((entry) => entry.id > last);
  return fresh.length ? { ...view, entries: [...view.entries, ...fresh] } : view;
}
