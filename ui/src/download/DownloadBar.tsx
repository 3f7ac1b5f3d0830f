import { commands } from "../core/bindings";
import { Button } from "../parts/Button";
import { showAlert } from "../state/alert";
import { useDownload } from "../state/download";

export function DownloadBar() {
  const { progress } = useDownload();
  return (
    progress && (
      <div className="download">
        <label className="grow">
          <span className="row">
            <span className="grow">Downloading the model</span>
            <span className="hint">{progress.label}</span>
          </span>
          <progress max={100} value={progress.percent} />
        </label>
        <Button onClick={() => commands.cancelDownload().catch(showAlert)}>Cancel</Button>
      </div>
    )
  );
}
