import { PendingRound } from "../approval/PendingRound";
import { DropZone } from "../attachments/DropZone";
import type { Status } from "../core/bindings";
import { DownloadBar } from "../download/DownloadBar";
import { Alert } from "../frame/Alert";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { Pending } from "../parts/Pending";
import { PlanStrip } from "../plan/PlanStrip";
import { Proposal } from "../settings/Proposal";
import { showLatest, useConversation } from "../state/conversation";
import { usePanel } from "../state/panel";
import { Composer } from "./Composer";
import { Queue } from "./Queue";
import { Transcript } from "./Transcript";
import { switchVersion } from "./VersionSwitch";
import { Welcome } from "./Welcome";
import "./chat.css";

export function Chat({ status }: { status: Status }) {
  const { id, view, hit, excerpt, problem } = useConversation();
  const hasPanel = usePanel(({ panel }) => panel !== null);
  const isBlank = id === null || (view?.state === "idle" && view.entries.length === 0);
  return (
    <>
      {isBlank ? (
        <Welcome status={status} />
      ) : view ? (
        <Transcript key={id} view={view} />
      ) : (
        <Pending report={{ problem }} />
      )}
      <div className="dock column">
        <Alert />
        {!hasPanel && <Proposal />}
        {excerpt && (
          <Callout
            tone="info"
            actions={
              <>
                {excerpt.abandoned && id && hit && (
                  <Button onClick={() => switchVersion(id, hit)}>Go on from this version</Button>
                )}
                <Button onClick={showLatest}>Go to the latest</Button>
              </>
            }
          >
            {excerpt.abandoned
              ? "This part was undone, edited or answered again, and is no longer in the conversation."
              : "You are reading earlier messages."}
          </Callout>
        )}
        <DownloadBar />
        {view && <PendingRound key={id} view={view} />}
        {view && <Queue view={view} />}
        {view && <PlanStrip key={`plan ${id}`} view={view} />}
        <Composer conversation={id} />
      </div>
      <DropZone />
    </>
  );
}
