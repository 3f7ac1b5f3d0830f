import { FileText, Globe, Search } from "lucide-react";
import { useCallback } from "react";
import { commands, type Source } from "../core/bindings";
import { useReport } from "../core/reports";
import { Failure } from "../parts/Callout";
import { Link } from "../parts/Link";

const KINDS = {
  file: { Icon: FileText, note: "File" },
  page: { Icon: Globe, note: "Page read" },
  search_result: { Icon: Search, note: "Snippet only" },
};

export function Sources({ conversation, reply }: { conversation: string; reply: number }) {
  const read = useCallback(() => commands.sources(conversation, reply), [conversation, reply]);
  const { value: sources, problem } = useReport(read);
  return (
    <section className="sources">
      <h3>Sources</h3>
      <Failure problem={problem} />
      {sources?.length === 0 && <p className="hint">No file or page was consulted for this reply.</p>}
      <ul>
        {sources?.map((source) => (
          <SourceRow key={source.location} source={source} />
        ))}
      </ul>
    </section>
  );
}

function SourceRow({ source: { kind, title, location } }: { source: Source }) {
  const { Icon, note } = KINDS[kind];
  return (
    <li>
      <Icon />
      <span className="grow">
        {kind === "file" ? (
          location
        ) : (
          <Link to={location} label={title}>
            {title || location}
          </Link>
        )}
      </span>
      <span className="hint">{note}</span>
    </li>
  );
}
