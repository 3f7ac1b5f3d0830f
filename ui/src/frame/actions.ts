// The session actions. The header and the keyboard are both driven by this table.

import { save } from "@tauri-apps/plugin-dialog";
import { writeTextFile } from "@tauri-apps/plugin-fs";
import { Download, type LucideIcon, Settings, SquarePen, Undo2 } from "lucide-react";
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
  needs?: "messages" | "a finished turn";
  run: () => void;
}

export const SESSION_ACTIONS: SessionAction[] = [
  { label: "New conversation", icon: SquarePen, key: "n", run: () => openConversation(null) },
  { label: "Undo last exchange", icon: Undo2, needs: "a finished turn", run: inOpenConversation(undoExchange) },
  { label: "Export as Markdown", icon: Download, key: "s", needs: "messages", run: inOpenConversation(exportMarkdown) },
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

async function exportMarkdown(conversation: string): Promise<void> {
  const { fileName, markdown } = await commands.exportConversation(conversation);
  const filters = [{ name: "Markdown", extensions: ["md"] }];
  const path = await save({ title: "Export as Markdown", defaultPath: fileName, filters });
  if (path) await writeTextFile(path, markdown);
}
