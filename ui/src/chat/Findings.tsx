import type { Finding, FindingStatus } from "../core/bindings";
import { Markdown } from "../markdown/Markdown";

const STATUSES: Record<FindingStatus, { label: string; tone: string }> = {
  found: { label: "Found", tone: "ok" },
  not_found: { label: "Not found", tone: "" },
  cut_short: { label: "Cut short", tone: "warning" },
  not_checked: { label: "Not checked", tone: "warning" },
};

export function Findings({ findings }: { findings: Finding[] }) {
  return (
    <div className="table-frame findings">
      <table>
        <thead>
          <tr>
            <th>Item</th>
            <th>Outcome</th>
            <th>Answer</th>
            <th className="number">Calls</th>
          </tr>
        </thead>
        <tbody>
          {findings.map(({ item, status, answer, calls }, index) => (
            <tr key={index}>
              <td dir="auto">{item}</td>
              <td>
                <span className={`tag ${STATUSES[status].tone}`}>{STATUSES[status].label}</span>
              </td>
              <td>
                <Markdown text={answer} />
              </td>
              <td className="number">{calls}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
