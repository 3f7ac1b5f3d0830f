import { Fragment, memo, type ReactElement } from "react";
import type { Preview } from "../core/bindings";
import { PlanDocument } from "../plan/PlanDocument";
import { Diff } from "./Diff";
import { FileTable } from "./FileTable";
import "./preview.css";

export const PreviewView = memo(function PreviewView({
  preview,
  kind,
}: {
  preview: Preview;
  kind: string;
}): ReactElement {
  switch (preview.type) {
    case "diff":
      return <Diff {...preview} />;
    case "files":
      return <FileTable rows={preview.rows} isProposal />;
    case "details":
      return (
        <div className="preview details">
          {preview.facts.length > 0 && (
            <dl>
              {preview.facts.map(({ label, value }, index) => (
                <Fragment key={index}>
                  <dt>{label}</dt>
                  <dd>
                    <bdi>{value}</bdi>
                  </dd>
                </Fragment>
              ))}
            </dl>
          )}
          {preview.text && <Text text={preview.text} kind={kind} isCode={preview.monospace} />}
        </div>
      );
  }
});

function Text({ text, kind, isCode }: { text: string; kind: string; isCode: boolean }) {
  if (kind === "plan") return <PlanDocument text={text} />;
  if (kind !== "inbox") return isCode ? <pre>{text}</pre> : <p dir="auto">{text}</p>;
  return (
    <ul className="preview-rows">
      {text.split("\n").map((mail, index) => (
        <li key={index} dir="auto">
          {mail}
        </li>
      ))}
    </ul>
  );
}
