import { Command } from "cmdk";
import { Check } from "lucide-react";
import { useState } from "react";
import { commands, type ModelChoice, type Status } from "../core/bindings";
import { useReport } from "../core/reports";
import { useChange } from "../core/useChange";
import { Busy } from "../parts/Busy";
import { Failure } from "../parts/Callout";
import { Dialog } from "../parts/Dialog";
import { AUTO, modelName } from "../parts/modelName";
import { SwitchField } from "../parts/Switch";
import { Field } from "../settings/Field";
import { SettingsProvider, useSetting } from "../settings/SettingsProvider";
import { attempt } from "../state/alert";
import { ensureConversation } from "../state/conversation";
import { closePanel, openPanel } from "../state/panel";

const TOKENS = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 0 });

function pick(choice: ModelChoice | null): void {
  closePanel();
  void attempt(async () => commands.pickModel(await ensureConversation(), choice));
}

export function ModelPicker({ status }: { status: Status }) {
  const { value: backends, problem } = useReport(commands.models);
  const [search, setSearch] = useState("");
  const matches = (text: string) => text.toLowerCase().includes(search.trim().toLowerCase());
  const groups = backends?.map((group) => ({
    ...group,
    models: group.models.filter(({ id }) => matches(`${group.label} ${id}`)),
  }));
  return (
    <Dialog title="Model for this conversation" className="picker" onClose={closePanel}>
      <Command label="Filter models" shouldFilter={false} loop>
        <Command.Input data-autofocus placeholder="Filter models" value={search} onValueChange={setSearch} />
        <Failure problem={problem} />
        {!groups && !problem && <Busy>Asking your back ends</Busy>}
        <Command.List>
          {matches(AUTO) && (
            <Command.Item value={AUTO} onSelect={() => pick({ backend: status.backend, model: AUTO })}>
              Auto
              <span className="hint clipped grow">The best value among your models, for each turn</span>
              {status.model === AUTO && <Check aria-label="In use" />}
            </Command.Item>
          )}
          {groups?.map(({ backend, label, models, problem }) => (
            <Command.Group key={backend} heading={label} className={models.length || problem ? undefined : "unmatched"}>
              <Failure problem={problem} />
              {models.map(({ id, contextTokens }) => (
                <Command.Item key={id} value={`${backend} ${id}`} onSelect={() => pick({ backend, model: id })}>
                  <span className="clipped grow">{modelName(id)}</span>
                  {contextTokens && <span className="hint">{TOKENS.format(contextTokens)} tokens</span>}
                  {backend === status.backend && id === status.model && <Check aria-label="In use" />}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
          {groups && (
            <Command.Group heading="More">
              <Command.Item onSelect={() => pick(null)}>Use the default from Settings</Command.Item>
              <Command.Item onSelect={() => openPanel({ name: "settings", section: "Models" })}>
                Set up another back end…
              </Command.Item>
            </Command.Group>
          )}
        </Command.List>
      </Command>
      <SettingsProvider>
        <Routing isLocalOnly={status.localOnly} />
      </SettingsProvider>
    </Dialog>
  );
}

function Routing({ isLocalOnly }: { isLocalOnly: boolean }) {
  const quality = useSetting("autoQuality");
  const { problem, run } = useChange();
  return (
    <div className="routing">
      {quality && <Field setting={{ ...quality, label: "Auto: cheaper or better" }} />}
      <SwitchField
        id="local-only"
        label="Keep this conversation on this machine"
        help="It goes to no model that runs elsewhere."
        isOn={isLocalOnly}
        onSwitch={(on) => run(async () => commands.keepLocal(await ensureConversation(), on))}
      />
      <Failure problem={problem} />
    </div>
  );
}
