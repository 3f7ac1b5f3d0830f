import { focusComposer } from "../chat/focusComposer";
import { commands, type PlanEdit } from "../core/bindings";
import { attempt, showAlert } from "../state/alert";
import { useConversation } from "../state/conversation";
import { giveBack, setDraft, useDrafts } from "../state/drafts";
import { openPanel } from "../state/panel";
import { setStrip } from "../state/plans";
import { finalizePlan, startPlan } from "../state/turns";

export function editPlan(conversation: string, edit: PlanEdit): Promise<void> {
  return attempt(() => commands.editPlan(conversation, edit));
}

export function confirmAbandon(conversation: string): void {
  openPanel({
    name: "confirm",
    title: "Abandon this plan?",
    text: "No more of it is done, and plan mode ends if it is on. Whatever it has already done stays.",
    verb: "Abandon",
    act: () => commands.editPlan(conversation, { type: "abandon" }),
  });
}

/** What follows `/plan`. */
export function planCommand(argument: string): unknown {
  const { id } = useConversation.getState();
  const [, verb = "", goal = ""] = /^(\S*)\s*(.*)$/s.exec(argument) ?? [];
  if (verb === "start") return goal ? startPlan(goal) : askForGoal(id);
  if (goal || !["", "status", "finalize", "cancel"].includes(verb)) {
    giveBack(id, `/plan ${argument}`);
    return showAlert("Say /plan start and a goal, or /plan status, finalize or cancel.");
  }
  return attempt(async () => {
    if (!id || !(await commands.plan(id))) {
      return verb ? showAlert("There is no plan here. Begin one with /plan start and a goal.") : askForGoal(id);
    }
    if (verb === "finalize") return finalizePlan(id);
    return verb === "cancel" ? commands.editPlan(id, { type: "abandon" }) : setStrip(id, { isOpen: true });
  });
}

function askForGoal(conversation: string | null): void {
  setDraft(conversation, `/plan start ${useDrafts.getState()[conversation ?? ""] ?? ""}`);
  focusComposer();
}
