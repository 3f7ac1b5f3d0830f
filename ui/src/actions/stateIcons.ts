import { Ban, Check, CircleAlert, CircleHelp, Hand, History, Hourglass, type LucideIcon, Undo2 } from "lucide-react";
import type { ActionState } from "../core/bindings";

export const STATE_ICONS: Record<ActionState, LucideIcon> = {
  pending: Hand,
  running: Hourglass,
  done: Check,
  failed: CircleAlert,
  declined: Ban,
  stale: History,
  unknown: CircleHelp,
  undone: Undo2,
};
