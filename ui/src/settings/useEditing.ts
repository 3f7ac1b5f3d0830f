import { useEffect, useRef, useState } from "react";
import type { Problem, SettingView } from "../core/bindings";
import { useTask } from "../core/useTask";
import { showAlert } from "../state/alert";
import { saveSetting } from "./save";

export interface Editing {
  /** What the user typed, until the core reports it as saved. What it refuses stays, to be corrected. */
  typed: string | undefined;
  problem: Problem | null;
  type: (text: string) => void;
  /** Saves what was typed. */
  submit: () => void;
  /** As `submit`, but does not try again what was refused. */
  leave: () => void;
  save: (value: string) => void;
}

export function useEditing(setting: SettingView): Editing {
  const { problem, run } = useTask();
  const [entry, setEntry] = useState<{ text: string; state: "typed" | "submitted" | "saved" } | null>(null);
  const [reported, setReported] = useState(setting);
  if (reported !== setting) {
    setReported(setting);
    if (entry?.state === "saved") setEntry(null);
  }
  const isShown = useRef(true);
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, []);
  const save = async (value: string) => {
    const saving = saveSetting(setting.key, value);
    // Closing the panel saves the field too, and then a refusal has to be shown elsewhere.
    saving.catch((thrown) => isShown.current || showAlert(thrown));
    const isSaved = await run(() => saving);
    if (isSaved) setEntry((now) => (now?.state === "submitted" ? { ...now, state: "saved" } : now));
  };
  const submit = () => {
    // Emptying a secret's field does not forget the secret.
    if (!entry || (setting.control === "secret" && !entry.text)) return;
    setEntry({ ...entry, state: "submitted" });
    void save(entry.text);
  };
  return {
    typed: entry?.text,
    problem,
    type: (text) => setEntry({ text, state: "typed" }),
    submit,
    leave: () => entry?.state === "typed" && submit(),
    save,
  };
}
