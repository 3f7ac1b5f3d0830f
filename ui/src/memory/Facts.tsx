import { useState } from "react";
import { commands, type FactView } from "../core/bindings";
import { useChange } from "../core/useChange";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { saveSetting } from "../settings/save";
import { FactRow } from "./FactRow";

const PAGE = 100;

export function Facts({ facts, isEnabled }: { facts: FactView[]; isEnabled: boolean }) {
  const [text, setText] = useState("");
  const [notice, setNotice] = useState("");
  const { isBusy, problem, run } = useChange();
  const add = () => run(() => commands.addFact(text).then(setNotice)).then((isSaved) => isSaved && setText(""));
  const switchOn = <Button onClick={() => run(() => saveSetting("enableMemory", "true"))}>Switch on</Button>;
  return (
    <>
      {!isEnabled && (
        <Callout tone="warning" actions={switchOn}>
          Memory is off. These facts are kept, but no model is told of them.
        </Callout>
      )}
      <form
        className="row lead"
        onSubmit={(event) => {
          event.preventDefault();
          void add();
        }}
      >
        <input
          dir="auto"
          className="grow"
          aria-label="New fact"
          placeholder="Something Reins should know about you"
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setNotice("");
          }}
        />
        <Button type="submit" disabled={isBusy || !text.trim()}>
          Remember
        </Button>
      </form>
      <Failure problem={problem} />
      {facts.some((fact) => notice.includes(fact.text)) && <Callout tone="ok">{notice}</Callout>}
      {facts.length === 0 && <p className="hint">Nothing yet. What you tell Reins about yourself is listed here.</p>}
      <FactList facts={facts} isProposed={false} />
    </>
  );
}

export function Review({ facts }: { facts: FactView[] }) {
  return (
    <>
      <p className="hint lead">
        {facts.length === 0 && "Nothing to review. "}A fact that does not come from your own words waits here, and no
        model is told of it until you accept it.
      </p>
      <FactList facts={facts} isProposed />
    </>
  );
}

function FactList({ facts, isProposed }: { facts: FactView[]; isProposed: boolean }) {
  const [limit, setLimit] = useState(PAGE);
  return (
    <ul className="list">
      {facts.slice(0, limit).map((fact) => (
        <FactRow key={fact.id} fact={fact} isProposed={isProposed} />
      ))}
      {facts.length > limit && (
        <li>
          <Button look="quiet" onClick={() => setLimit(limit + PAGE)}>
            Show older
          </Button>
        </li>
      )}
    </ul>
  );
}
