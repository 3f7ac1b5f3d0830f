import { FolderOpen } from "lucide-react";
import { type SyntheticEvent, useEffect, useState } from "react";
import { type CredentialView, commands, type SkillState, type SkillView } from "../core/bindings";
import { refresh, useLiveReport } from "../core/reports";
import { useChange } from "../core/useChange";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { Fold } from "../parts/Fold";
import { Field } from "./Field";
import { SecretFailure } from "./KeychainNotice";
import { useSetting } from "./SettingsProvider";

const STATES: Record<SkillState, { word: string; tone: "ok" | "warning" | "failed" }> = {
  ready: { word: "Ready", tone: "ok" },
  needs_setup: { word: "Needs set-up", tone: "warning" },
  broken: { word: "Broken", tone: "failed" },
};

export function Skills() {
  const { value, problem } = useLiveReport(commands.skills);
  const [enabled, opening] = [useSetting("enableSkills"), useChange()];
  // Skills are edited in another program.
  useEffect(() => {
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, []);
  return (
    <>
      {enabled && <Field setting={enabled} />}
      <div className="field">
        <div className="field-name grow">
          Your own skills
          <p className="hint">
            Each is a folder with a SKILL.md, in {value?.folder}. Type @ and its name in a message to use one.
          </p>
        </div>
        <Button onClick={() => opening.run(commands.openSkillsFolder)}>
          <FolderOpen /> Open the folder
        </Button>
        <Failure problem={problem ?? opening.problem} />
      </div>
      <ul className="list extensions">
        {value?.skills
          .toSorted((a, b) => Number(a.isBundled) - Number(b.isBundled))
          .map((skill) => (
            <Skill key={`${skill.name} ${skill.isBundled}`} skill={skill} />
          ))}
      </ul>
    </>
  );
}

function Skill({ skill: { name, description, isBundled, state, detail, credential } }: { skill: SkillView }) {
  const { word, tone } = STATES[state];
  return (
    <li aria-label={name}>
      <div className="name">
        <strong>{name}</strong> <span className={`tag ${tone}`}>{word}</span>{" "}
        {isBundled && <span className="tag">Bundled</span>}
        <p className="hint">{description}</p>
      </div>
      {detail && (
        <Callout tone={state === "broken" ? "failed" : "info"}>
          <p className="sentence">{detail}</p>
        </Callout>
      )}
      {credential && (
        <Fold label={credential.isSaved ? "Its credential is saved" : "Add its credential"}>
          <Credential skill={name} credential={credential} />
        </Fold>
      )}
    </li>
  );
}

function Credential({ skill, credential }: { skill: string; credential: CredentialView }) {
  const [prefix, setPrefix] = useState(credential.prefix);
  const [secret, setSecret] = useState("");
  const { isBusy, problem, run } = useChange();
  const save = (value: string) =>
    run(() => commands.setSkillCredential(skill, prefix, value).then(() => setSecret("")));
  const submit = (event: SyntheticEvent) => {
    event.preventDefault();
    void save(secret);
  };
  return (
    <form className="editor" onSubmit={submit}>
      <p className="hint">{credential.help} The model never sees it.</p>
      <label>
        <span>Credential</span>
        <input type="password" autoComplete="off" value={secret} onChange={(event) => setSecret(event.target.value)} />
      </label>
      <label>
        <span>Sent only to addresses that begin with</span>
        <input spellCheck={false} value={prefix} onChange={(event) => setPrefix(event.target.value)} />
      </label>
      <SecretFailure problem={problem} onRetry={() => save(secret)} />
      <div className="row end">
        {credential.isSaved && <Button onClick={() => save("")}>Forget it</Button>}
        <Button look="primary" type="submit" disabled={isBusy || !secret.trim()}>
          Save
        </Button>
      </div>
    </form>
  );
}
