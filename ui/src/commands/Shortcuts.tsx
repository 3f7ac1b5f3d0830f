import { useEffect, useState } from "react";
import { commands, events } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { isShortcut } from "../parts/keys";
import { showAlert } from "../state/alert";
import { COMMANDS, run, useSituation } from "./table";

/** Connects the commands to the keyboard and to the native menus, tray and hotkey. */
export function Shortcuts(): null {
  const situation = useSituation();
  const enabled = COMMANDS.flatMap(({ id, given }) => (given(situation) ? [id] : [])).join();
  const [isFilled, setFilled] = useState(false);
  useEffect(() => {
    if (isFilled) commands.enableMenus(enabled.split(",")).catch(showAlert);
  }, [isFilled, enabled]);
  // Settings shows a refusal, beside the field.
  useLiveReport(commands.bindHotkey);

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const pressed = COMMANDS.find(({ key }) => key && isShortcut(event, key));
      if (!pressed) return;
      event.preventDefault();
      run(pressed.id);
    };
    document.addEventListener("keydown", onKey);
    const listening = events.chosen.listen(({ payload }) => run(payload));
    const entries = COMMANDS.map(({ id, label, menu, key = null }) => ({ id, label, menu, key }));
    listening
      .then(() => commands.fillMenus(entries))
      .then(() => setFilled(true))
      .catch(showAlert);
    return () => {
      document.removeEventListener("keydown", onKey);
      listening.then((stop) => stop()).catch(showAlert);
    };
  }, []);
  return null;
}
