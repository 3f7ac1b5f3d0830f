import { useState } from "react";
import type { ConversationView, Decision, Edit } from "../core/bindings";
import { decide } from "../state/turns";

export interface Choice extends Decision {
  /** The user's version, while they are writing it. */
  edit: Edit | null;
}

export interface Round {
  choiceFor: (id: string) => Choice;
  choose: (id: string, change: Partial<Choice>) => void;
  submit: () => void;
  declineAll: () => void;
}

/** What the user has chosen so far. It outlives the dialog, so putting that aside loses nothing. */
export function useRound(view: ConversationView): Round {
  const [changes, setChanges] = useState<Record<string, Partial<Choice>>>({});
  const choiceFor = (id: string): Choice => ({ id, approve: true, grant: null, edit: null, ...changes[id] });
  const choices = view.pending.map(({ id }) => choiceFor(id));
  return {
    choiceFor,
    choose: (id, change) => setChanges((all) => ({ ...all, [id]: { ...all[id], ...change } })),
    submit: () =>
      decide(
        view.id,
        choices.map(({ id, approve, grant }) => ({ id, approve, grant })),
      ),
    declineAll: () =>
      decide(
        view.id,
        choices.map(({ id }) => ({ id, approve: false, grant: null })),
      ),
  };
}
