// The session actions. The header and the keyboard are both driven by this table.

import { Brain, ChartColumn, Download, type LucideIcon, Search, Settings, SquarePen, Undo2 } from "lucide-react";
import { commands } from "../core/bindings";
import { attempt } from "../state/alert";
import { openConversation, useConversation } from "../state/conversation";
import { giveBack } from "../state/drafts";
import { openPanel } from "../state/panel";

interface SessionAction {
  label: string;
  icon: LucideIcon;
  /** Pressed with Ctrl, or ⌘ on a Mac. */
  key?: string;
  needsFinishedTurn?: boolean;
  run: () => void;
}

export const SESSION_ACTIONS: SessionAction[] = [
  { label: "New conversation", icon: SquarePen, key: "n", run: () => openConversation(null) },
  { label: "Search", icon: Search, key: "k", run: () => openPanel({ name: "search" }) },
  { label: "Undo last exchange", icon: Undo2, needsFinishedTurn: true, run: inOpenConversation(undoExchange) },
  { label: "Export and import", icon: Download, key: "s", run: () => openPanel({ name: "transfer" }) },
  { label: "Memory", icon: Brain, run: () => openPanel({ name: "memory" }) },
  { label: "Usage", icon: ChartColumn, key: "u", run: () => openPanel({ name: "usage" }) },
  { label: "Settings", icon: Settings, key: ",", run: () => openPanel({ name: "settings" }) },
];

function inOpenConversation(work: (conversation: string) => Promise<void>): () => void {
  return () => {
    const { id } = useConversation.getState();
    if (id) void attempt(() => work(id));
  };
}

async function undoExchange(conversation: string): Promise<void> {
  const exchange = await commands.undoExchange(conversation);
  giveBack(conversation, exchange.message);
  if (exchange.effects.length > 0) openPanel({ name: "undone", exchange });
}
