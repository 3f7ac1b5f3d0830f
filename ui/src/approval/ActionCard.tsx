import { Pencil } from "lucide-react";
import { PreviewView } from "../actions/PreviewView";
import type { Approval } from "../core/bindings";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { Editor } from "./Editor";
import { Offers } from "./Offers";
import type { Choice } from "./useRound";

const RISKS = { LOW: "Low risk", MEDIUM: "Medium risk", HIGH: "High risk" };

interface Props {
  approval: Approval;
  /** The dialog's own buttons decide it. */
  isAlone: boolean;
  choice: Choice;
  onChoose: (change: Partial<Choice>) => void;
}

export function ActionCard({ approval, isAlone, choice, onChoose }: Props) {
  const { id, kind, title, risk, warnings, preview, editable, offers } = approval;
  return (
    <section className={choice.approve ? "action" : "action declined"} aria-label={title}>
      <header>
        <h3>
          <bdi>{title}</bdi> <span className={risk === "HIGH" ? "tag warning" : "tag"}>{RISKS[risk]}</span>
        </h3>
        {editable && !choice.edit && (
          <Button look="quiet" className="small" onClick={() => onChoose({ edit: editable })}>
            <Pencil /> Edit
          </Button>
        )}
        {(!isAlone || !choice.approve) && (
          <div className="segments" role="radiogroup" aria-label={`Decision on ${title}`}>
            {[true, false].map((approve) => (
              <label key={String(approve)}>
                <input
                  type="radio"
                  name={id}
                  checked={choice.approve === approve}
                  onChange={() => onChoose({ approve })}
                />
                {approve ? "Approve" : "Decline"}
              </label>
            ))}
          </div>
        )}
      </header>
      {warnings.map((warning) => (
        <Callout key={warning} tone="warning">
          {warning}
        </Callout>
      ))}
      {choice.edit ? (
        <Editor action={id} edit={choice.edit} onChange={(edit) => onChoose({ edit })} />
      ) : (
        <PreviewView preview={preview} kind={kind} />
      )}
      {choice.approve && !choice.edit && (
        <Offers offers={offers} chosen={choice.grant} onChoose={(grant) => onChoose({ grant })} />
      )}
    </section>
  );
}
