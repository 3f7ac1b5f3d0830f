import { Fragment, useCallback, useState } from "react";
import { ActionDetails } from "../actions/ActionDetails";
import { STATE_ICONS } from "../actions/stateIcons";
import { UndoButton } from "../actions/UndoButton";
import { commands, type Activity as Item } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Alert } from "../frame/Alert";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Fold } from "../parts/Fold";
import { dayOf } from "../parts/figures";
import { matcher } from "../parts/matcher";
import { Pending } from "../parts/Pending";
import { openConversation } from "../state/conversation";
import { closePanel } from "../state/panel";
import "./activity.css";

const PAGE = 100;
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export function Activity() {
  const [limit, setLimit] = useState(PAGE);
  const [query, setQuery] = useState("");
  const report = useLiveReport(useCallback(() => commands.activity(limit), [limit]));
  const matches = matcher(query);
  const shown = report.value?.filter(({ title, action }) =>
    matches(title, action.receipt ?? action.title, action.kind, action.state),
  );
  const days = shown?.map(({ action }) => dayOf(action.time)) ?? [];
  return (
    <Dialog title="Activity" className="activity" onClose={closePanel}>
      <div className="above">
        <input
          data-autofocus
          aria-label="Filter the activity"
          placeholder="Filter by file, address, conversation or state"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <Alert />
      </div>
      <div className="dialog-body">
        <Pending report={report} />
        {shown?.length === 0 && (
          <p className="empty" role="status">
            {query.trim()
              ? `None of the latest ${report.value?.length} actions matches. Try other words.`
              : "Nothing yet. Ask Reins to change a file, run a command or send a mail, and it is listed here."}
          </p>
        )}
        {shown?.map((item, index) => (
          <Fragment key={item.action.id}>
            {days[index] !== days[index - 1] && <h3>{days[index]}</h3>}
            <Row item={item} />
          </Fragment>
        ))}
        {report.value?.length === limit && (
          <Button look="quiet" onClick={() => setLimit(limit + PAGE)}>
            Show older
          </Button>
        )}
      </div>
    </Dialog>
  );
}

function Row({ item: { action, title } }: { item: Item }) {
  const Icon = STATE_ICONS[action.state];
  const open = () => {
    closePanel();
    openConversation(action.conversation);
  };
  const label = (
    <>
      <Icon className="status" aria-label={action.state} />
      <span className="summary grow">
        <bdi className="said">{action.receipt ?? action.title}</bdi>
        <span className="hint clipped">
          {CLOCK.format(new Date(action.time))} · <bdi>{title}</bdi>
        </span>
      </span>
    </>
  );
  const review = (
    <Button className="small" onClick={open}>
      Review
    </Button>
  );
  return (
    <div className={`step receipt ${action.state}`}>
      <Fold label={label} beside={action.state === "pending" ? review : <UndoButton action={action} />}>
        <ActionDetails action={action} />
        <div className="row">
          <Button className="small" onClick={open}>
            Open the conversation
          </Button>
        </div>
      </Fold>
    </div>
  );
}
