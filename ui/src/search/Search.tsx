import { Command } from "cmdk";
import { useCallback, useState } from "react";
import { commands, type SearchHit } from "../core/bindings";
import { useReport } from "../core/reports";
import { Failure } from "../parts/Callout";
import { Dialog } from "../parts/Dialog";
import { DAY } from "../parts/figures";
import { openConversation } from "../state/conversation";
import { closePanel } from "../state/panel";
import "./search.css";

const HITS = 40;
const ROLES = { user: "You", assistant: "Reins" };
const PARTLY = { all: null, some: "Some words", nearby: "Nearby" };
/** Markdown's most visible marks. A snippet is cut anywhere, so it cannot be parsed. */
const MARKS = /\*\*|\B\*\b|\b\*\B|~~|`+|\B#{1,6} |\|(?: ?:?-{3,}:? ?\|)+|\[(?=[^\]]*\]\()|\]\([^)\s]*\)?/g;

export function Search({ first = "" }: { first?: string }) {
  const [query, setQuery] = useState(first);
  const [chosen, setChosen] = useState("");
  const read = useCallback(async () => ({ asked: query, hits: await commands.search(query, HITS) }), [query]);
  const { value: found, problem } = useReport(read);
  // Each entry is chosen under its query, so that new results start at the best one.
  const nameOf = (hit: SearchHit) => `${hit.entry} ${found?.asked}`.trim();
  const names = found?.hits.map(nameOf) ?? [];
  return (
    <Dialog title="Search" className="picker search" onClose={closePanel}>
      <Command
        label="Search all conversations"
        shouldFilter={false}
        vimBindings={false}
        value={names.includes(chosen) ? chosen : (names[0] ?? "")}
        onValueChange={setChosen}
        loop
      >
        <Command.Input data-autofocus placeholder="Search all conversations" value={query} onValueChange={setQuery} />
        <Failure problem={problem} />
        {!problem && names.length === 0 && (
          <p className="hint nothing" role="status">
            {found?.asked.trim() ? `No message matches “${found.asked}”.` : "Type a few words from any message."}
          </p>
        )}
        <Command.List key={found?.asked}>
          {found?.hits.map((hit) => (
            <Hit key={hit.entry} name={nameOf(hit)} hit={hit} />
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}

function Hit({ name, hit }: { name: string; hit: SearchHit }) {
  const open = () => {
    closePanel();
    openConversation(hit.conversation, hit.entry);
  };
  return (
    <Command.Item value={name} onSelect={open}>
      <p dir="auto" className="clipped snippet">
        {hit.snippet.map(({ text, matched }, index) =>
          matched ? <mark key={index}>{text}</mark> : hit.role === "assistant" ? text.replace(MARKS, "") : text,
        )}
      </p>
      <p className="row hint">
        <span className="clipped grow">
          {ROLES[hit.role]} in <bdi>{hit.title}</bdi>
        </span>
        {PARTLY[hit.holds] && <span className="tag">{PARTLY[hit.holds]}</span>}
        {DAY.format(new Date(hit.time))}
      </p>
    </Command.Item>
  );
}
