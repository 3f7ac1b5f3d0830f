import { memo, type ReactElement } from "react";
import type { Entry, Versions } from "../core/bindings";
import { Halt } from "./Halt";
import { Notice } from "./Notice";
import { Reply } from "./Reply";
import { Step } from "./Step";
import { UserMessage } from "./UserMessage";
import { VersionSwitch } from "./VersionSwitch";

export interface EntryProps<Kind extends Entry["type"] = Entry["type"]> {
  conversation: string;
  entry: Extract<Entry, { type: Kind }>;
  /** It ends a conversation that is at rest, so it can be retried. */
  isLatest: boolean;
  versions?: Versions;
}

/** Without an entry, it is the reply that is being written. */
export const EntryRow = memo(function EntryRow({
  entry,
  ...rest
}: Omit<EntryProps, "entry"> & { entry?: Entry }): ReactElement {
  if (!entry || entry.type === "reply") return <Reply entry={entry} {...rest} />;
  if (entry.type === "user") return <UserMessage entry={entry} {...rest} />;
  return (
    <>
      {entry.type === "step" && <Step step={entry} />}
      {entry.type === "halt" && <Halt entry={entry} {...rest} />}
      {entry.type === "notice" && <Notice notice={entry} />}
      <VersionSwitch {...rest} />
    </>
  );
});
