import { create } from "zustand";

/** What is in the composer, for each conversation. A new conversation's is under "". */
export const useDrafts = create<Record<string, string>>(() => ({}));

export function setDraft(conversation: string | null, text: string): void {
  useDrafts.setState({ [conversation ?? ""]: text });
}

/** Puts text back in the composer, ahead of whatever was typed there since. */
export function giveBack(conversation: string | null, text: string): void {
  setDraft(conversation, [text, useDrafts.getState()[conversation ?? ""]].filter(Boolean).join("\n\n"));
}
