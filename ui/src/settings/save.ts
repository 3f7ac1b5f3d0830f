import { commands } from "../core/bindings";
import { refresh } from "../core/reports";

let saving: Promise<unknown> = Promise.resolve();

/** Saves in the order asked: a key belongs to the address that was saved before it. */
export function saveSetting(key: string, value: string): Promise<void> {
  const saved = saving.then(() => commands.setSetting(key, value)).then(refresh);
  saving = saved.catch(() => {});
  return saved;
}

/** Clicking a button leaves a field, which saves it. What the button does has to wait for that. */
export function settingsSaved(): Promise<unknown> {
  return saving;
}
