// Every command. The palette, the composer's slash commands, the shortcuts, the native menus and the header are all
// drawn from this table.

import {
  AlarmClock,
  Archive,
  ArchiveRestore,
  Brain,
  ChartColumn,
  ChevronsUp,
  CircleHelp,
  Command as CommandKey,
  Cpu,
  Download,
  EyeOff,
  GitFork,
  History,
  LifeBuoy,
  ListChecks,
  type LucideIcon,
  PanelLeft,
  Paperclip,
  Pencil,
  Pin,
  PinOff,
  Plug,
  RotateCw,
  Search,
  Settings,
  ShieldCheck,
  Sparkles,
  Square,
  SquarePen,
  Stethoscope,
  Trash2,
  Undo2,
  Wallet,
} from "lucide-react";
import { pickAttachments } from "../attachments/attach";
import { focusComposer } from "../chat/focusComposer";
import { checkpointCommand } from "../chat/UnfinishedTurn";
import { type ConversationView, commands, type MenuName } from "../core/bindings";
import { confirmDelete, shelve, startRenaming } from "../frame/organize";
import { planCommand } from "../plan/actions";
import { attempt } from "../state/alert";
import { openConversation, useConversation } from "../state/conversation";
import { giveBack } from "../state/drafts";
import { closePanel, openPanel, type Panel } from "../state/panel";
import { toggleSidebar } from "../state/sidebar";
import { retry, retryStronger, stop, useTurns } from "../state/turns";

export interface Situation {
  /** The open conversation, once something has been said in it. */
  view: ConversationView | null;
  isRunning: boolean;
}

export interface Command {
  /** Typed after a slash, as are its `aliases`. */
  id: string;
  aliases?: string[];
  label: string;
  icon: LucideIcon;
  menu: MenuName;
  /** Pressed with Ctrl, or ⌘ on a Mac. */
  key?: string;
  /** What may follow the slash command. */
  argument?: string;
  /** Returns what to do, or nothing where the command does not apply. */
  given: (situation: Situation) => ((argument: string) => unknown) | null | false;
}

type Work = (view: ConversationView, argument: string) => unknown;

const opens = (panel: Panel) => () => () => openPanel(panel);

function when(applies: (view: ConversationView, isRunning: boolean) => boolean, work: Work): Command["given"] {
  return ({ view, isRunning }) => view && applies(view, isRunning) && ((argument) => work(view, argument));
}

const atRest = (work: Work) => when((_, isRunning) => !isRunning, work);

// biome-ignore format: a row for each
export const COMMANDS: Command[] = [
  { id: "new", aliases: ["clear"], label: "New conversation", icon: SquarePen, menu: "File", key: "N", given: () => startNew },
  { id: "private", label: "New private conversation", icon: EyeOff, menu: "File", key: "Shift+N", given: () => startPrivate },
  { id: "export", aliases: ["import"], label: "Export and import", icon: Download, menu: "File", key: "S", given: opens({ name: "transfer" }) },
  { id: "attach", label: "Attach files", icon: Paperclip, menu: "File", key: "O", given: () => pickAttachments },
  { id: "search", label: "Search", icon: Search, menu: "Edit", key: "F", argument: "words", given: () => (query) => openPanel({ name: "search", query }) },
  { id: "config", aliases: ["settings"], label: "Settings", icon: Settings, menu: "Edit", key: ",", argument: "words", given: () => (query) => openPanel({ name: "settings", query }) },
  { id: "help", aliases: ["resume"], label: "Command palette", icon: CommandKey, menu: "View", key: "K", given: opens({ name: "palette" }) },
  { id: "conversations", label: "Conversations", icon: PanelLeft, menu: "View", key: "B", given: () => toggleSidebar },
  { id: "activity", aliases: ["actions"], label: "Activity", icon: History, menu: "View", key: "J", given: opens({ name: "activity" }) },
  { id: "memory", label: "Memory", icon: Brain, menu: "View", given: opens({ name: "memory" }) },
  { id: "reminders", label: "Reminders", icon: AlarmClock, menu: "View", given: opens({ name: "memory", section: "Reminders" }) },
  { id: "cost", aliases: ["usage"], label: "Usage", icon: ChartColumn, menu: "View", key: "U", given: opens({ name: "usage" }) },
  { id: "budget", label: "Spending limits", icon: Wallet, menu: "View", given: opens({ name: "settings", section: "Budget" }) },
  { id: "grants", label: "Permissions", icon: ShieldCheck, menu: "View", given: opens({ name: "settings", section: "Safety" }) },
  { id: "mcp", label: "MCP servers", icon: Plug, menu: "View", given: opens({ name: "settings", section: "MCP servers" }) },
  { id: "skills", label: "Skills", icon: Sparkles, menu: "View", given: opens({ name: "settings", section: "Skills" }) },
  { id: "model", label: "Choose a model", icon: Cpu, menu: "Conversation", key: "E", given: opens({ name: "models" }) },
  { id: "stop", label: "Stop", icon: Square, menu: "Conversation", key: ".", given: when((_, isRunning) => isRunning, ({ id }) => stop(id)) },
  { id: "retry", aliases: ["regenerate"], label: "Regenerate", icon: RotateCw, menu: "Conversation", given: atRest(({ id }) => retry(id)) },
  { id: "stronger", label: "Try a stronger model", icon: ChevronsUp, menu: "Conversation", given: atRest(({ id }) => retryStronger(id)) },
  { id: "undo", label: "Undo last exchange", icon: Undo2, menu: "Conversation", given: atRest(undoExchange) },
  { id: "plan", label: "Plan", icon: ListChecks, menu: "Conversation", argument: "start, status, finalize or cancel", given: () => planCommand },
  { id: "why", aliases: ["sources"], label: "Why, and sources", icon: CircleHelp, menu: "Conversation", given: when(() => true, ({ id }) => openPanel({ name: "why", conversation: id })) },
  { id: "checkpoint", label: "Interrupted turn", icon: LifeBuoy, menu: "Conversation", argument: "clear", given: when(({ state }, isRunning) => state === "interrupted" && !isRunning, ({ id }, word) => checkpointCommand(id, word)) },
  { id: "fork", label: "Fork", icon: GitFork, menu: "Conversation", given: atRest(({ id }) => attempt(() => commands.fork(id).then(openConversation))) },
  { id: "rename", label: "Rename", icon: Pencil, menu: "Conversation", argument: "title", given: when(() => true, rename) },
  { id: "pin", label: "Pin", icon: Pin, menu: "Conversation", given: when(({ shelf }) => shelf !== "pinned", ({ id }) => shelve(id, "pinned")) },
  { id: "unpin", label: "Unpin", icon: PinOff, menu: "Conversation", given: when(({ shelf }) => shelf === "pinned", ({ id }) => shelve(id, "recent")) },
  { id: "archive", label: "Archive", icon: Archive, menu: "Conversation", given: when(({ shelf }) => shelf !== "archived", ({ id }) => shelve(id, "archived")) },
  { id: "unarchive", label: "Unarchive", icon: ArchiveRestore, menu: "Conversation", given: when(({ shelf }) => shelf === "archived", ({ id }) => shelve(id, "recent")) },
  { id: "delete", label: "Delete", icon: Trash2, menu: "Conversation", given: atRest(confirmDelete) },
  { id: "doctor", aliases: ["status", "diagnostics"], label: "Diagnostics", icon: Stethoscope, menu: "Help", given: opens({ name: "settings", section: "Diagnostics" }) },
];

export function situationNow(): Situation {
  const { view } = useConversation.getState();
  const isRunning = view !== null && (view.state === "running" || useTurns.getState()[view.id] !== undefined);
  return { view: view?.title ? view : null, isRunning };
}

/** Draws again whenever the situation may have changed, and not for each streamed word. */
export function useSituation(): Situation {
  const view = useConversation((open) => open.view);
  useTurns((turns) => view && turns[view.id] !== undefined);
  return situationNow();
}

/** Runs a command in place of whatever panel is open, if it applies. */
export function run(id: string, argument = ""): void {
  const work = COMMANDS.find((command) => command.id === id)?.given(situationNow());
  if (!work) return;
  closePanel();
  work(argument);
}

function startNew(): void {
  openConversation(null);
  focusComposer();
}

function startPrivate(): Promise<void> {
  return attempt(() => commands.newPrivateConversation().then(openConversation));
}

function rename(view: ConversationView, title: string): unknown {
  return title ? attempt(() => commands.rename(view.id, title)) : startRenaming(view);
}

function undoExchange({ id }: ConversationView): Promise<void> {
  return attempt(async () => {
    const exchange = await commands.undoExchange(id);
    giveBack(id, exchange.message);
    if (exchange.effects.length > 0) openPanel({ name: "undone", exchange });
  });
}
