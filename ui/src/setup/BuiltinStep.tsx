import { useTask } from "../core/useTask";
import { DownloadOffer } from "../download/DownloadOffer";
import { Button } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { BuiltinModels } from "../settings/BuiltinModels";
import { useSetting } from "../settings/SettingsProvider";
import { saveSetting } from "../settings/save";
import { StepPage, type Way } from "./StepPage";

export function BuiltinStep({ onBack, onNext }: Way) {
  const chosen = useSetting("model")?.value ?? "";
  const { problem, run } = useTask();
  return (
    <StepPage
      title="Choose a built-in model"
      lead="A larger model answers better, and more slowly. You can go on while it downloads."
      onBack={onBack}
      forward={
        <Button look="quiet" onClick={onNext}>
          Download later
        </Button>
      }
    >
      <BuiltinModels chosen={chosen} onChoose={(model) => run(() => saveSetting("builtin.model", model))} />
      <Failure problem={problem} />
      {/* Keyed, so that one model's size is never shown for another. */}
      <DownloadOffer key={chosen} conversation={null} onContinue={onNext} goesOnMeanwhile />
    </StepPage>
  );
}
