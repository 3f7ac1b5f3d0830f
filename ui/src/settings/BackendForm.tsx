import { useState } from "react";
import { type BackendView, type Check, commands } from "../core/bindings";
import { useTask } from "../core/useTask";
import { Busy } from "../parts/Busy";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { BuiltinModels } from "./BuiltinModels";
import { Fields } from "./Fields";
import { saveSetting, settingsSaved } from "./save";

export function BackendForm({ backend: { backend, settings } }: { backend: BackendView }) {
  const [check, setCheck] = useState<Check | null>(null);
  const { isBusy, problem, run } = useTask();
  const test = async () => {
    setCheck(null);
    await settingsSaved();
    setCheck(await commands.testBackend(backend));
  };
  const model = settings.find(({ key }) => key === "builtin.model");
  return (
    <div className="backend-form" onInput={() => setCheck(null)}>
      {model && !model.pinnedBy && (
        <BuiltinModels chosen={model.value} onChoose={(name) => run(() => saveSetting(model.key, name))} />
      )}
      <Fields settings={settings} />
      <div className="test">
        <Button onClick={() => run(test)}>Test</Button>
        {isBusy && <Busy>Checking</Busy>}
        {check && <Callout tone={check.health}>{check.detail}</Callout>}
        <Failure problem={problem} />
      </div>
    </div>
  );
}
