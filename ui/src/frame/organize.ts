// What can be done to a conversation as a whole, from its row or by a command.

import { type ConversationSummary, commands, type Shelf } from "../core/bindings";
import { attempt } from "../state/alert";
import { openPanel } from "../state/panel";

type Titled = Pick<ConversationSummary, "id" | "title">;

export function shelve(id: string, shelf: Shelf): Promise<void> {
  return attempt(() => commands.shelve(id, shelf));
}

export function startRenaming({ id, title }: Titled): void {
  openPanel({ name: "rename", id, title });
}

export function confirmDelete({ id, title }: Titled): void {
  openPanel({
    name: "confirm",
    title: "Delete this conversation?",
    text: `“${title}” will be erased for good, with its receipts and the means to undo them. Your files stay as they are.`,
    verb: "Delete",
    act: () => commands.deleteConversation(id),
  });
}
