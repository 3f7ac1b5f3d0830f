import { PendingRound } from "../approval/PendingRound";
import type { Status } from "../core/bindings";
import { DownloadBar } from "../download/DownloadBar";
import { Alert } from "../frame/Alert";
import { useConversation } from "../state/conversation";
import { Composer } from "./Composer";
import { Queue } from "./Queue";
import { Transcript } from "./Transcript";
import { Welcome } from "./Welcome";
import "./chat.css";

export function Chat({ status }: { status: Status }) {
  const { id, view } = useConversation();
  const isBlank = id === null || (view?.state === "idle" && view.entries.length === 0);
  return (
    <>
      {isBlank ? <Welcome status={status} /> : view ? <Transcript key={id} view={view} /> : <div className="grow" />}
      <div className="dock column">
        <Alert />
        <DownloadBar />
        {view && <PendingRound key={id} view={view} />}
        {view && <Queue view={view} />}
        <Composer conversation={id} />
      </div>
    </>
  );
}
