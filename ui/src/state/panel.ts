import { create } from "zustand";
import type { UndoneExchange } from "../core/bindings";
import type { SectionName } from "../settings/sections";

/** What can be opened over the conversation. `frame/Panels.tsx` draws each. */
export type Panel =
  | { name: "settings"; section?: SectionName; setting?: string; query?: string }
  | { name: "models" | "usage" | "transfer" | "palette" | "activity" }
  | { name: "search"; query?: string }
  | { name: "memory"; section?: "Reminders" }
  | { name: "rename"; id: string; title: string }
  | { name: "why"; conversation: string }
  | { name: "undone"; exchange: UndoneExchange }
  | { name: "confirm"; title: string; text: string; verb: string; act: () => Promise<unknown> };

export const usePanel = create<{ panel: Panel | null }>(() => ({ panel: null }));

export function openPanel(panel: Panel): void {
  usePanel.setState({ panel });
}

export function closePanel(): void {
  // Leaving a field saves it, and removing the field would not count as leaving.
  document.querySelector<HTMLElement>("dialog[open]")?.focus();
  usePanel.setState({ panel: null });
}
