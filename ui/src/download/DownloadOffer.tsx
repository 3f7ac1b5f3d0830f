import { useCallback } from "react";
import { commands } from "../core/bindings";
import { refresh, useLiveReport } from "../core/reports";
import { Busy } from "../parts/Busy";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { modelName } from "../parts/modelName";
import { download, useDownload } from "../state/download";

interface Props {
  conversation: string | null;
  /** Called once the model is there or, with `goesOnMeanwhile`, as soon as it is on its way. */
  onContinue: () => void;
  goesOnMeanwhile?: boolean;
}

/** Asks before the built-in model is downloaded, with the size that the hub states. */
export function DownloadOffer({ conversation, onContinue, goesOnMeanwhile }: Props) {
  const { value: needed, problem } = useLiveReport(
    useCallback(() => commands.neededDownload(conversation), [conversation]),
  );
  const isDownloading = useDownload(({ progress }) => progress !== null);
  if (isDownloading) return <Busy>Waiting for the model to download</Busy>;
  if (problem) {
    return (
      <Callout tone="failed" actions={<Button onClick={refresh}>Try again</Button>}>
        {problem.message}
      </Callout>
    );
  }
  if (needed === undefined) return <Busy>Looking up the model's size</Busy>;
  if (needed === null) {
    return (
      <Callout
        tone="ok"
        actions={
          <Button look="primary" onClick={onContinue}>
            Continue
          </Button>
        }
      >
        The model is ready.
      </Callout>
    );
  }
  const start = () => {
    void download(needed.model, goesOnMeanwhile ? undefined : onContinue);
    if (goesOnMeanwhile) onContinue();
  };
  return (
    <Callout
      tone="info"
      actions={
        <Button look="primary" onClick={start}>
          Download {needed.size}
        </Button>
      }
    >
      <strong>{modelName(needed.model)}</strong> has to be downloaded once. Then it works offline.
    </Callout>
  );
}
