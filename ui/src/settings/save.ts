import { create } from "zustand";
import { commands, type Proposal } from "../core/bindings";
import { refresh } from "../core/reports";

/** What the core suggested after a setting was saved, until it is answered. */
export const useProposal = create<{ proposal: Proposal | null }>(() => ({ proposal: null }));

let saving: Promise<unknown> = Promise.resolve();

/** Saves in the order asked: a key belongs to the address that was saved before it. */
export function saveSetting(key: string, value: string): Promise<void> {
  const saved = saving.then(async () => {
    await commands.setSetting(key, value);
    const proposal = value ? await commands.proposalAfter(key) : null;
    if (proposal || useProposal.getState().proposal?.key === key) useProposal.setState({ proposal });
    refresh();
  });
  saving = saved.catch(() => {});
  return saved;
}

/** Clicking a button leaves a field, which saves it. What the button does has to wait for that. */
export function settingsSaved(): Promise<unknown> {
  return saving;
}
