// How each conversation's plan is shown. The plan itself is read from the core.

import { create } from "zustand";

interface Strip {
  /** Counts the changes that a turn has announced. */
  changes: number;
  /** It changed since the last message, so it stays in view even if it is over. */
  isNews: boolean;
  isOpen: boolean;
}

export const UNTOUCHED: Strip = { changes: 0, isNews: false, isOpen: false };

export const useStrips = create<Record<string, Strip | undefined>>(() => ({}));

export function setStrip(conversation: string, change: Partial<Strip>): void {
  useStrips.setState((strips) => ({ [conversation]: { ...UNTOUCHED, ...strips[conversation], ...change } }));
}

export function announcePlan(conversation: string): void {
  setStrip(conversation, { changes: (useStrips.getState()[conversation]?.changes ?? 0) + 1, isNews: true });
}
