import { create } from "zustand";
import { useConversation } from "./conversation";

const narrow = matchMedia("(max-width: 760px)");

/** Whether the list of conversations is shown. */
export const useSidebar = create<boolean>(() => !narrow.matches);

export function toggleSidebar(): void {
  useSidebar.setState((isShown) => !isShown);
}

narrow.addEventListener("change", () => useSidebar.setState(!narrow.matches));
// In a narrow window the list covers the conversation, so it gives way once one is picked.
useConversation.subscribe((now, before) => now.id !== before.id && narrow.matches && useSidebar.setState(false));
