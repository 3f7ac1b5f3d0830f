import { EyeOff } from "lucide-react";
import { Fragment, useCallback, useState } from "react";
import { commands } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Button, IconButton } from "../parts/Button";
import { Failure } from "../parts/Callout";
import { DAY } from "../parts/figures";
import { Logo } from "../parts/Logo";
import { attempt } from "../state/alert";
import { openConversation } from "../state/conversation";
import { ConversationRow } from "./ConversationRow";

const PAGE = 100;

function dayOf(time: string): string {
  const day = DAY.format(new Date(time));
  return day === DAY.format(new Date()) ? "Today" : day;
}

export function Sidebar() {
  const [limit, setLimit] = useState(PAGE);
  const { value: conversations, problem } = useLiveReport(useCallback(() => commands.conversations(limit), [limit]));
  const days = conversations?.map((conversation) => dayOf(conversation.updated)) ?? [];
  return (
    <nav className="sidebar" aria-label="Conversations">
      <div className="brand">
        <Logo size={24} /> <span className="grow">Reins</span>
        <IconButton
          icon={EyeOff}
          label="New private conversation"
          onClick={() => attempt(() => commands.newPrivateConversation().then(openConversation))}
        />
      </div>
      <div className="conversations">
        <Failure problem={problem} />
        {conversations?.length === 0 && <p className="hint">Your conversations will be listed here.</p>}
        {conversations?.map((conversation, index) => (
          <Fragment key={conversation.id}>
            {days[index] !== days[index - 1] && <h2>{days[index]}</h2>}
            <ConversationRow conversation={conversation} />
          </Fragment>
        ))}
        {conversations?.length === limit && (
          <Button look="quiet" onClick={() => setLimit(limit + PAGE)}>
            Show older
          </Button>
        )}
      </div>
    </nav>
  );
}
