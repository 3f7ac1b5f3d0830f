import { ChevronRight, Cpu, KeyRound, type LucideIcon, Server } from "lucide-react";
import { commands, type LocalServer } from "../core/bindings";
import { useReport } from "../core/reports";
import { useTask } from "../core/useTask";
import { Button } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { saveSetting } from "../settings/save";
import { StepPage } from "./StepPage";

interface Props {
  onChoose: (step: "builtin" | "key" | "tools") => void;
  onSkip: () => void;
}

export function SourceStep({ onChoose, onSkip }: Props) {
  const { value: servers } = useReport(commands.localServers);
  const { problem, run } = useTask();
  const adopt = async ({ backend, address, models }: LocalServer) => {
    await saveSetting(`${backend}.baseUrl`, address);
    await saveSetting(`${backend}.model`, models[0]?.id ?? "");
    await saveSetting("llmBackend", backend);
    onChoose("tools");
  };
  return (
    <StepPage
      title="Welcome to Reins"
      lead="An assistant that acts only with your consent. Where should it get its model?"
      forward={
        <Button look="quiet" onClick={onSkip}>
          Set up later
        </Button>
      }
    >
      <div className="options">
        <Source
          icon={Cpu}
          title="Use the built-in model"
          text="Free and private. One download, then it runs on this computer."
          onClick={() => run(() => saveSetting("llmBackend", "builtin").then(() => onChoose("builtin")))}
        />
        <Source
          icon={KeyRound}
          title="Use a key or a server"
          text="Anthropic, OpenAI, Gemini, OpenRouter, or a server of your own."
          onClick={() => onChoose("key")}
        />
        {servers?.map((server) => (
          <Source
            key={server.address}
            icon={Server}
            title={`Use ${server.label}`}
            text={`Found on this computer, with ${server.models[0]?.id ?? "no model loaded yet"}.`}
            onClick={() => run(() => adopt(server))}
          />
        ))}
      </div>
      <p className="hint">{searchNote(servers)}</p>
      <Failure problem={problem} />
    </StepPage>
  );
}

function searchNote(servers: LocalServer[] | undefined): string {
  if (!servers) return "Looking for Ollama, LM Studio and llama.cpp…";
  return servers.length > 0
    ? "You can add others later in Settings."
    : "Ollama, LM Studio and llama.cpp were not found running here.";
}

function Source({
  icon: Icon,
  title,
  text,
  onClick,
}: {
  icon: LucideIcon;
  title: string;
  text: string;
  onClick: () => void;
}) {
  return (
    <button type="button" onClick={onClick}>
      <Icon className="emblem" />
      <span className="grow">
        {title}
        <span className="hint">{text}</span>
      </span>
      <ChevronRight />
    </button>
  );
}
