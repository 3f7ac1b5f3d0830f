import { DownloadBar } from "../download/DownloadBar";
import { Alert } from "../frame/Alert";
import { Button } from "../parts/Button";
import { Fields } from "../settings/Fields";
import { Proposal } from "../settings/Proposal";
import { useSettings } from "../settings/SettingsProvider";
import { StepPage, type Way } from "./StepPage";

const ASKED = ["workspaceRoot", "enableWeb", "enableShell", "enableEmail"];

export function ToolsStep({ onBack, onNext }: Way) {
  const { settings } = useSettings();
  const sendsMail = settings.some(({ key, value }) => key === "enableEmail" && value === "true");
  return (
    <StepPage
      title="What may Reins use?"
      lead="It reads only in its workspace. You can change all of this later in Settings."
      onBack={onBack}
      forward={
        <Button look="primary" onClick={onNext}>
          Start
        </Button>
      }
    >
      <Proposal />
      <Fields settings={settings.filter(({ key }) => ASKED.includes(key))} />
      {sendsMail && <p className="hint">Add your mail account in Settings, under Mail.</p>}
      <Alert />
      <DownloadBar />
    </StepPage>
  );
}
