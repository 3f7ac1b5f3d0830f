// The open conversation, as the core last reported it.

import { create } from "zustand";
import { type ConversationView, commands, type Entry } from "../core/bindings";
import { asProblem } from "../core/problem";
import { dismissAlert, showAlert } from "./alert";
import { giveBack, setDraft, useDrafts } from "./drafts";

interface Open {
  /** `null` for a new conversation, until something is done in it. */
  id: string | null;
  view: ConversationView | null;
}

export const useConversation = create<Open>(() => ({ id: null, view: null }));

let reading: Promise<void> = Promise.resolve();
let isReloadWaiting = false;
let creating: Promise<string> | null = null;
/** Entries announced while a read is under way, which it may have missed. */
let announced: Entry[] = [];

export function openConversation(id: string | null): void {
  if (id === useConversation.getState().id) return;
  creating = null;
  dismissAlert();
  useConversation.setState({ id, view: null });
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
  const { id, view } = useConversation.getState();
  if (id !== conversation) return;
  announced.push(entry);
  if (view) useConversation.setState({ view: withEntries(view, [entry]) });
}

export function reload(): Promise<void> {
  if (isReloadWaiting) return reading;
  isReloadWaiting = true;
  return read(async ({ id, view }) => {
    isReloadWaiting = false;
    return id ? readAgain(id, view) : null;
  });
}

export function showEarlier(): Promise<void> {
  return read(async ({ view }) =>
    view?.earlier == null ? view : withPage(view, await commands.view(view.id, view.earlier)),
  );
}

/** One read at a time: a read briefly holds the conversation, so a second would take it for running. */
function read(next: (open: Open) => Promise<ConversationView | null>): Promise<void> {
  reading = reading.then(async () => {
    const open = useConversation.getState();
    const isStillOpen = () => useConversation.getState().id === open.id;
    announced = [];
    try {
      const view = await next(open);
      if (view && isStillOpen()) useConversation.setState({ view: withEntries(view, announced) });
    } catch (thrown) {
      if (!isStillOpen()) return;
      if (asProblem(thrown).code === "not_found") openConversation(null);
      else showAlert(thrown);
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

function withPage(view: ConversationView, page: ConversationView): ConversationView {
  return { ...view, entries: [...page.entries, ...view.entries], earlier: page.earlier };
}

function withEntries(view: ConversationView, entries: Entry[]): ConversationView {
  const last = view.entries.at(-1)?.id ?? 0;
  const fresh = entries.filter((entry) => entry.id > last);
  return fresh.length ? { ...view, entries: [...view.entries, ...fresh] } : view;
}
