import { CopyButton } from "../parts/CopyButton";

const PIECES = /(?:[^\n]*(?:\n|$)){1,40}/g;

export function CodeBlock({ language, code }: { language?: string; code: string }) {
  return (
    <figure className="code">
      <figcaption>
        {language || "text"}
        <CopyButton label="Copy code" text={code} />
      </figcaption>
      {/* In pieces, so that a growing block lays out only its last lines again. */}
      <pre>
        {code.match(PIECES)?.map((piece, index) => (
          <code key={index}>{piece}</code>
        ))}
      </pre>
    </figure>
  );
}
