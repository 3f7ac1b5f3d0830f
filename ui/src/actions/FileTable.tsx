import { ArrowRight } from "lucide-react";
import { useState } from "react";
import type { FileRow } from "../core/bindings";

const FILTER_ABOVE = 12;

const VERBS = { created: "create", changed: "change", deleted: "delete", moved: "move", trashed: "trash" };

export function FileTable({ rows, isProposal }: { rows: FileRow[]; isProposal?: boolean }) {
  const [filter, setFilter] = useState("");
  const shown = rows.filter(({ change, path, to }) =>
    `${change} ${path} ${to ?? ""}`.toLowerCase().includes(filter.toLowerCase()),
  );
  return (
    <div className="preview files">
      {rows.length > FILTER_ABOVE && (
        <div className="preview-head">
          <span className="grow">
            {filter ? `Showing ${shown.length} of ${rows.length} files` : `${rows.length} files`}
          </span>
          <input
            type="search"
            aria-label="Filter files"
            placeholder="Filter"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        </div>
      )}
      <div className="preview-rows">
        <table>
          <tbody>
            {shown.map(({ change, path, to }, index) => (
              <tr key={index}>
                <td className={`change ${change}`}>{isProposal ? VERBS[change] : change}</td>
                <td colSpan={to === null ? 3 : 1}>{path}</td>
                {to !== null && (
                  <>
                    <td className="arrow">
                      <ArrowRight aria-label="to" />
                    </td>
                    <td>{to}</td>
                  </>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
