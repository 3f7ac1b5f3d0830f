import { useEffect } from "react";
import { isShortcut } from "../parts/keys";
import { openPanel } from "../state/panel";
import { SESSION_ACTIONS } from "./actions";

export function useShortcuts(toggleSidebar: () => void): void {
  useEffect(() => {
    const shortcuts = [
      ...SESSION_ACTIONS,
      { key: "b", run: toggleSidebar },
      { key: "e", run: () => openPanel({ name: "models" }) },
    ];
    const onKey = (event: KeyboardEvent) => {
      const pressed = shortcuts.find(({ key }) => key && isShortcut(event, key));
      if (!pressed || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      pressed.run();
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, [toggleSidebar]);
}
