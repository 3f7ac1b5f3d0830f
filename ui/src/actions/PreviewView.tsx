import { Fragment, memo, type ReactElement } from "react";
import type { Preview } from "../core/bindings";
import { Diff } from "./Diff";
import { FileTable } from "./FileTable";
import "./preview.css";

export const PreviewView = memo(function PreviewView({ preview }: { preview: Preview }): ReactElement {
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
          {preview.text !== null && (preview.monospace ? <pre>{preview.text}</pre> : <p dir="auto">{preview.text}</p>)}
        </div>
      );
  }
});
