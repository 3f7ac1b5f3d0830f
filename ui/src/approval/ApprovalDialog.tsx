import type { Approval } from "../core/bindings";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { ActionCard } from "./ActionCard";
import { useArmed } from "./useArmed";
import type { Round } from "./useRound";
import "./approval.css";

interface Props {
  pending: Approval[];
  round: Round;
  onPutAside: () => void;
}

export function ApprovalDialog({ pending, round, onPutAside }: Props) {
  const isArmed = useArmed(pending.map(({ id }) => id).join());
  const choices = pending.map(({ id }) => round.choiceFor(id));
  const approved = choices.filter(({ approve }) => approve).length;
  const isEditing = choices.some(({ edit }) => edit !== null);
  const isAlone = pending.length === 1;
  const footer = (
    <>
      <span className="hint grow">{isEditing ? "Save or discard your edit first." : "Press Esc to decide later."}</span>
      <Button disabled={!isArmed} onClick={round.declineAll}>
        {isAlone ? "Decline" : "Decline all"}
      </Button>
      <Button look="primary" disabled={!isArmed || isEditing || approved === 0} onClick={round.submit}>
        {verdict(approved, pending.length)}
      </Button>
    </>
  );
  return (
    <Dialog
      title={
        isAlone
          ? `Approve this ${pending[0]?.kind === "plan" ? "plan" : "action"}?`
          : `Approve these ${pending.length} actions?`
      }
      className="approval"
      closeLabel="Decide later"
      onClose={onPutAside}
      footer={footer}
    >
      <div className="dialog-body" tabIndex={-1} data-autofocus>
        {pending.map((approval) => (
          <ActionCard
            key={approval.id}
            approval={approval}
            isAlone={isAlone}
            choice={round.choiceFor(approval.id)}
            onChoose={(change) => round.choose(approval.id, change)}
          />
        ))}
      </div>
    </Dialog>
  );
}

function verdict(approved: number, total: number): string {
  if (total === 1) return "Approve";
  return approved === total ? "Approve all" : `Approve ${approved}, decline ${total - approved}`;
}
