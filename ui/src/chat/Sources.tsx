import { FileText, Globe, Mail, Search } from "lucide-react";
import { useCallback } from "react";
import { commands, type Id, type Source } from "../core/bindings";
import { useReport } from "../core/reports";
import { Failure } from "../parts/Callout";
import { Link } from "../parts/Link";

const KINDS = {
  file: { Icon: FileText, note: "File" },
  page: { Icon: Globe, note: "Page read" },
  mail: { Icon: Mail, note: "Mail" },
  search_result: { Icon: Search, note: "Snippet only" },
};

export function Sources({ conversation, reply }: { conversation: string; reply: Id | null }) {
  const read = useCallback(() => commands.sources(conversation, reply), [conversation, reply]);
  const { value: sources, problem } = useReport(read);
  return (
    <section className="sources">
      <h3>Sources</h3>
      <Failure problem={problem} />
      {sources?.length === 0 && <p className="hint">No file, page or mail was consulted for this reply.</p>}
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
        {kind === "file" || kind === "mail" ? (
          <bdi>{kind === "mail" || /^(mail|attachment):/.test(location) ? title : location}</bdi>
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
