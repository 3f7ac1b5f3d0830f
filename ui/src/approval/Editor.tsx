import { commands, type Edit } from "../core/bindings";
import { useTask } from "../core/useTask";
import { Button } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { reload } from "../state/conversation";

type FieldOf<Kind> = Kind extends unknown ? Exclude<keyof Kind, "type"> : never;

const FIELDS: Record<FieldOf<Edit>, { label: string; rows?: number }> = {
  content: { label: "Content", rows: 12 },
  command: { label: "Command", rows: 4 },
  to: { label: "To" },
  cc: { label: "Cc" },
  bcc: { label: "Bcc" },
  subject: { label: "Subject" },
  body: { label: "Body", rows: 7 },
};

interface Props {
  action: string;
  edit: Edit;
  onChange: (edit: Edit | null) => void;
}

/** Saving makes a new action, which is then shown for approval like any other. */
export function Editor({ action, edit, onChange }: Props) {
  const { isBusy, problem, run } = useTask();
  const { type, ...values } = edit;
  return (
    <div className={`editor ${type}`}>
      {(Object.entries(values) as [FieldOf<Edit>, string][]).map(([name, value], index) => {
        const { label, rows } = FIELDS[name];
        const Field = rows ? "textarea" : "input";
        return (
          <label key={name} htmlFor={`${action}-${name}`}>
            <span>{label}</span>
            <Field
              id={`${action}-${name}`}
              dir={type === "mail" ? "auto" : "ltr"}
              rows={rows}
              autoFocus={index === 0}
              spellCheck={type === "mail"}
              value={value}
              onChange={(event) => onChange({ ...edit, [name]: event.target.value })}
            />
          </label>
        );
      })}
      <Failure problem={problem} />
      <div className="row end">
        <Button onClick={() => onChange(null)}>Discard edit</Button>
        <Button disabled={isBusy} onClick={() => run(() => commands.editAction(action, edit).then(reload))}>
          Save edit
        </Button>
      </div>
    </div>
  );
}
