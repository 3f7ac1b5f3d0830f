import { PendingRound } from "../approval/PendingRound";
import type { Status } from "../core/bindings";
import { DownloadBar } from "../download/DownloadBar";
import { Alert } from "../frame/Alert";
import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { Proposal } from "../settings/Proposal";
import { showLatest, useConversation } from "../state/conversation";
import { usePanel } from "../state/panel";
import { Composer } from "./Composer";
import { Queue } from "./Queue";
import { Transcript } from "./Transcript";
import { Welcome } from "./Welcome";
import "./chat.css";

export function Chat({ status }: { status: Status }) {
  const { id, view, excerpt } = useConversation();
  const hasPanel = usePanel(({ panel }) => panel !== null);
  const isBlank = id === null || (view?.state === "idle" && view.entries.length === 0);
  return (
    <>
      {isBlank ? <Welcome status={status} /> : view ? <Transcript key={id} view={view} /> : <div className="grow" />}
      <div className="dock column">
        <Alert />
        {!hasPanel && <Proposal />}
        {excerpt && (
          <Callout tone="info" actions={<Button onClick={showLatest}>Go to the latest</Button>}>
            {excerpt.abandoned
              ? "This part was undone or answered again, and is no longer in the conversation."
              : "You are reading earlier messages."}
          </Callout>
        )}
        <DownloadBar />
        {view && <PendingRound key={id} view={view} />}
        {view && <Queue view={view} />}
        <Composer conversation={id} />
      </div>
    </>
  );
}
