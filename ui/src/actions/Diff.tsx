import type { Preview } from "../core/bindings";

const SIGNS = { added: "+", removed: "−", context: "", gap: "" };

export function Diff({ path, added, removed, lines }: Extract<Preview, { type: "diff" }>) {
  return (
    <div className="preview diff">
      <div className="preview-head">
        <span className="grow">{path}</span>
        <span className="created">+{added}</span>
        <span className="deleted">−{removed}</span>
      </div>
      <div className="preview-rows">
        {lines.map((line, index) => (
          <div key={index} className={`line ${line.kind}`}>
            <span>{line.old}</span>
            <span>{line.new}</span>
            <span>{SIGNS[line.kind]}</span>
            <code>{line.text}</code>
          </div>
        ))}
      </div>
    </div>
  );
}
