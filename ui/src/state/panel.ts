import { create } from "zustand";
import type { UndoneExchange } from "../core/bindings";
import type { SectionName } from "../settings/sections";

/** What can be opened over the conversation. `frame/Panels.tsx` draws each. */
export type Panel =
  | { name: "settings"; section?: SectionName; setting?: string }
  | { name: "models" | "usage" | "search" | "memory" | "transfer" }
  | { name: "undone"; exchange: UndoneExchange }
  | { name: "confirm"; title: string; text: string; verb: string; act: () => Promise<unknown> };

export const usePanel = create<{ panel: Panel | null }>(() => ({ panel: null }));

export function openPanel(panel: Panel): void {
  usePanel.setState({ panel });
}

export function closePanel(): void {
  usePanel.setState({ panel: null });
}
