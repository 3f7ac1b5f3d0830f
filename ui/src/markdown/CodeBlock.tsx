import { memo } from "react";
import { CopyButton } from "../parts/CopyButton";
import { onDemand } from "../parts/onDemand";
import type { Code } from "./stream";

const MAX_HIGHLIGHTED_CHARS = 30_000;

const Highlighted = onDemand(
  async () => (await import("./Highlighted")).Highlighted,
  ({ code }) => code,
);

export function CodeBlock({ block: { lang, text, earlier = [] } }: { block: Code }) {
  const language = lang?.split(" ")[0]?.toLowerCase() ?? "";
  const pieces = [...earlier, text];
  return (
    <figure className="code" dir="ltr">
      <figcaption>
        {lang || "text"}
        <CopyButton label="Copy code" text={() => pieces.join("")} />
      </figcaption>
      <pre tabIndex={0}>
        {pieces.map((piece, index) => (
          <Piece key={index} language={language} code={piece} />
        ))}
      </pre>
    </figure>
  );
}

const Piece = memo(function Piece({ language, code }: { language: string; code: string }) {
  const isPlain = !language || code.length > MAX_HIGHLIGHTED_CHARS;
  return <code>{isPlain ? code : <Highlighted language={language} code={code} />}</code>;
});
