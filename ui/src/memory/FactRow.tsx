import { Pencil, Pin, Trash2 } from "lucide-react";
import { useState } from "react";
import { commands, type FactEdit, type FactSource, type FactView } from "../core/bindings";
import { useChange } from "../core/useChange";
import { Button, IconButton } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { DAY } from "../parts/figures";
import { openConversation } from "../state/conversation";
import { closePanel } from "../state/panel";
import { Removal } from "./Removal";

const SOURCES: Record<FactSource, string> = {
  "user-asserted": "You said so",
  "model-inferred": "Inferred by the model",
  observed: "Seen in a tool’s result",
  "externally-verified": "Seen on two sites",
};
const UNCHANGED: FactEdit = { text: null, pinned: null, vital: null, durable: null };

export function FactRow({ fact, isProposed }: { fact: FactView; isProposed: boolean }) {
  const [mode, setMode] = useState<"read" | "edit" | "forget">("read");
  const { problem, run } = useChange();
  const read = () => setMode("read");
  const edit = (change: Partial<FactEdit>) =>
    run(() => commands.editFact(fact.id, { ...UNCHANGED, ...change }).then(read));
  const forget = () => run(() => commands.forgetFact(fact.id));
  return (
    <li className="kept">
      {mode === "edit" ? <FactForm fact={fact} onSave={edit} onCancel={read} /> : <Statement fact={fact} />}
      {mode !== "edit" && (
        <div className="row tools">
          <IconButton icon={Pencil} label="Edit" className="small" onClick={() => setMode("edit")} />
          {isProposed ? (
            <>
              <Button onClick={forget}>Reject</Button>
              <Button onClick={() => run(() => commands.acceptFact(fact.id))}>Accept</Button>
            </>
          ) : (
            <>
              <IconButton
                icon={Pin}
                label="Pin"
                title="A pinned fact is always in the prompt"
                className="small"
                aria-pressed={fact.pinned}
                onClick={() => edit({ pinned: !fact.pinned })}
              />
              <IconButton icon={Trash2} label="Forget" className="small" onClick={() => setMode("forget")} />
            </>
          )}
        </div>
      )}
      {mode === "forget" && (
        <Removal
          question="Erase it from memory and the backups?"
          verb="Forget for good"
          onKeep={read}
          onRemove={forget}
        />
      )}
      <Failure problem={problem} />
    </li>
  );
}

function Statement({ fact }: { fact: FactView }) {
  const { conversation, message, quote } = fact;
  const open = () => {
    closePanel();
    openConversation(conversation, message);
  };
  return (
    <div className="grow">
      <p dir="auto">
        {fact.text} {fact.vital && <span className="tag warning">Health or safety</span>}
      </p>
      {fact.replaces && <p className="hint">Would replace: {fact.replaces}</p>}
      <p className="hint">
        {SOURCES[fact.source]} · {fact.durable ? "In every conversation" : "Only in its conversation"} ·{" "}
        {DAY.format(new Date(fact.time))}
      </p>
      {conversation ? (
        <button type="button" className="hint origin" title="Open where it was said" onClick={open}>
          <bdi>{quote ? `“${quote}”` : "Open its conversation"}</bdi>
        </button>
      ) : (
        quote && <p className="hint">“{quote}”</p>
      )}
    </div>
  );
}

interface FormProps {
  fact: FactView;
  onSave: (edit: Partial<FactEdit>) => void;
  onCancel: () => void;
}

function FactForm({ fact, onSave, onCancel }: FormProps) {
  const [edit, setEdit] = useState({ text: fact.text, vital: fact.vital, durable: fact.durable });
  const tick = (name: "vital" | "durable", label: string, disabled: boolean) => (
    <label className="row hint">
      <input
        type="checkbox"
        checked={edit[name]}
        disabled={disabled}
        onChange={(event) => setEdit({ ...edit, [name]: event.target.checked })}
      />
      {label}
    </label>
  );
  return (
    <form
      className="row wrap grow"
      onSubmit={(event) => {
        event.preventDefault();
        onSave(edit);
      }}
    >
      <input
        // biome-ignore lint/a11y/noAutofocus: it replaces the button that was just pressed
        autoFocus
        dir="auto"
        className="wide"
        aria-label="Fact"
        value={edit.text}
        onChange={(event) => setEdit({ ...edit, text: event.target.value })}
      />
      {tick("vital", "Health or safety", false)}
      {tick("durable", "In every conversation", fact.conversation === null)}
      <span className="grow" />
      <Button onClick={onCancel}>Cancel</Button>
      <Button type="submit" look="primary">
        Save
      </Button>
    </form>
  );
}
