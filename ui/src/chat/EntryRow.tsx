import { memo, type ReactElement } from "react";
import type { Entry } from "../core/bindings";
import { Halt } from "./Halt";
import { Notice } from "./Notice";
import { Reply } from "./Reply";
import { Step } from "./Step";
import { UserMessage } from "./UserMessage";

export interface EntryProps<Kind extends Entry["type"] = Entry["type"]> {
  conversation: string;
  entry: Extract<Entry, { type: Kind }>;
  /** It ends a conversation that is at rest, so it can be retried. */
  isLatest: boolean;
}

export const EntryRow = memo(function EntryRow({ entry, ...rest }: EntryProps): ReactElement {
  switch (entry.type) {
    case "user":
      return <UserMessage entry={entry} {...rest} />;
    case "reply":
      return <Reply entry={entry} {...rest} />;
    case "step":
      return <Step step={entry} />;
    case "halt":
      return <Halt entry={entry} {...rest} />;
    case "notice":
      return <Notice notice={entry} />;
  }
});
