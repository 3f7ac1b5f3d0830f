import { Command } from "cmdk";
import { Check } from "lucide-react";
import { useState } from "react";
import { commands, type ModelChoice, type Status } from "../core/bindings";
import { useReport } from "../core/reports";
import { Busy } from "../parts/Busy";
import { Failure } from "../parts/Callout";
import { Dialog } from "../parts/Dialog";
import { modelName } from "../parts/modelName";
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
    </Dialog>
  );
}
