import { useState } from "react";
import { commands } from "../core/bindings";
import { useTask } from "../core/useTask";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { BackendForm } from "../settings/BackendForm";
import { KeychainNotice } from "../settings/KeychainNotice";
import { useSettings } from "../settings/SettingsProvider";
import { saveSetting, settingsSaved } from "../settings/save";
import { StepPage, type Way } from "./StepPage";

export function KeyStep({ onBack, onNext }: Way) {
  const backends = useSettings().backends.filter(({ backend }) => backend !== "builtin");
  const [picked, setPicked] = useState("");
  const [failure, setFailure] = useState<string | null>(null);
  const { isBusy, problem, run } = useTask();
  const chosen = backends.find(({ backend }) => backend === picked) ?? backends[0];
  if (!chosen) return null;
  const goOn = async () => {
    await settingsSaved();
    const check = failure ? null : await commands.testBackend(chosen.backend);
    if (check?.health === "failed") return setFailure(check.detail);
    await saveSetting("llmBackend", chosen.backend);
    onNext();
  };
  return (
    <StepPage
      title="Connect a model"
      lead="Your messages, and what Reins reads for you, go to this provider."
      onBack={onBack}
      below={<KeychainNotice />}
      forward={
        <Button look="primary" disabled={isBusy} onClick={() => run(goOn)}>
          {failure ? "Continue anyway" : "Continue"}
        </Button>
      }
    >
      <div onInput={() => setFailure(null)}>
        <div className="field">
          <label className="field-name" htmlFor="provider">
            Provider
          </label>
          <div className="field-control">
            <select id="provider" value={chosen.backend} onChange={(event) => setPicked(event.target.value)}>
              {backends.map(({ backend, label }) => (
                <option key={backend} value={backend}>
                  {label}
                </option>
              ))}
            </select>
          </div>
        </div>
        <BackendForm key={chosen.backend} backend={chosen} />
      </div>
      {failure && <Callout tone="failed">{failure}</Callout>}
      <Failure problem={problem} />
    </StepPage>
  );
}
