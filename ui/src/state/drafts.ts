// What is in the composer, for each conversation. The core keeps it, a moment behind the typing.

import { create } from "zustand";
import { commands } from "../core/bindings";
import { asProblem } from "../core/problem";
import { showAlert } from "./alert";

const SAVE_AFTER_MS = 400;

/** A new conversation's is under "". */
export const useDrafts = create<Record<string, string>>(() => ({}));

const unsaved = new Set<string>();
let timer: number | undefined;
/** Reads and writes take turns, so that a read never brings back what was typed over. */
let syncing: Promise<void> = Promise.resolve();

export function setDraft(conversation: string | null, text: string): void {
  useDrafts.setState({ [conversation ?? ""]: text });
  unsaved.add(conversation ?? "");
  timer ??= setTimeout(saveDrafts, SAVE_AFTER_MS);
}

/** Puts text back in the composer, ahead of whatever was typed there since. */
export function giveBack(conversation: string | null, text: string): void {
  setDraft(conversation, [text, useDrafts.getState()[conversation ?? ""]].filter(Boolean).join("\n\n"));
}

export function saveDrafts(): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  syncing = syncing.then(async () => {
    for (const key of [...unsaved]) {
      unsaved.delete(key);
      await commands.saveDraft({ conversation: key || null, text: useDrafts.getState()[key] ?? "" }).catch((thrown) => {
        if (asProblem(thrown).code === "not_found") return;
        unsaved.add(key);
        showAlert(thrown);
      });
    }
  });
  return syncing;
}

export function loadDrafts(): void {
  syncing = syncing.then(async () => {
    // A store that cannot be read is reported by everything else that reads it.
    const saved = await commands.drafts().catch(() => []);
    const drafts = saved.map(({ conversation, text }) => [conversation ?? "", text] as const);
    useDrafts.setState(Object.fromEntries(drafts.filter(([key]) => !unsaved.has(key))));
  });
}
