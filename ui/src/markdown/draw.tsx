// Markdown tokens become React elements, never an HTML string. So raw HTML is only text, and no image is loaded.

import { Square, SquareCheck } from "lucide-react";
import type { MarkedToken, Token, Tokens } from "marked";
import { Fragment, memo, type ReactNode } from "react";
import { Link } from "../parts/Link";
import { onDemand } from "../parts/onDemand";
import { CodeBlock } from "./CodeBlock";
import type { MathToken } from "./mathTokens";
import type { Table } from "./stream";

const MAX_DEPTH = 24;
/** For an element whose children have a direction of their own, which `dir="auto"` passes over. */
const directionOf = (text: string) => (/[\u0590-\u08ff]/.test(/\p{L}/u.exec(text)?.[0] ?? "") ? "rtl" : "ltr");

const Formula = onDemand(
  async () => (await import("./Formula")).Formula,
  ({ token }) => token.raw,
);

export function draw(tokens: Token[], depth = 0): ReactNode {
  return tokens.map((token, index) => (
    <Fragment key={index}>{depth > MAX_DEPTH ? token.raw : drawOne(token as MarkedToken, depth)}</Fragment>
  ));
}

function drawOne(token: MarkedToken | MathToken, depth: number): ReactNode {
  const inner = (tokens: Token[]) => draw(tokens, depth + 1);
  switch (token.type) {
    case "paragraph":
      return <p dir="auto">{inner(token.tokens)}</p>;
    case "heading": {
      const Heading = token.depth === 1 ? "h2" : token.depth === 2 ? "h3" : "h4";
      return <Heading dir="auto">{inner(token.tokens)}</Heading>;
    }
    case "blockquote":
      return <blockquote dir={directionOf(token.text)}>{inner(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? (
        <ol dir={directionOf(token.raw)} start={Number(token.start)}>
          {inner(token.items)}
        </ol>
      ) : (
        <ul dir={directionOf(token.raw)}>{inner(token.items)}</ul>
      );
    case "list_item":
      return <li className={token.task ? "task" : undefined}>{inner(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? <SquareCheck aria-label="Done" /> : <Square aria-label="To do" />;
    case "table":
      return drawTable(token, depth);
    case "code":
      return <CodeBlock block={token} />;
    case "math":
      return <Formula token={token} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
    case "em":
    case "del":
      return <token.type>{inner(token.tokens)}</token.type>;
    case "codespan":
      return <code dir="ltr">{token.text}</code>;
    case "link":
      return (
        <Link to={decode(token.href)} label={token.text}>
          {inner(token.tokens)}
        </Link>
      );
    case "image":
      return <Link to={decode(token.href)}>Image: {token.text || "untitled"}</Link>;
    case "text":
      return token.tokens ? inner(token.tokens) : decode(token.raw);
    case "escape":
      return token.text;
    case "html":
      if (/^<br\s*\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <p className="verbatim">{token.raw.trim()}</p> : token.raw;
    case "def":
    case "space":
      return null;
  }
}

/** One that grew long while it streamed is in pieces, with even columns, so that only the last is laid out again. */
function drawTable({ header, rows, earlier = [] }: Table, depth: number): ReactNode {
  return (
    <div
      className={earlier.length ? "table-frame pieces" : "table-frame"}
      dir={directionOf(header[0]?.text ?? "")}
      tabIndex={0}
    >
      {[...earlier, rows].map((piece, index) => (
        <TablePiece key={index} header={index === 0 ? header : undefined} rows={piece} depth={depth} />
      ))}
    </div>
  );
}

const TablePiece = memo(
  function TablePiece({ header, rows, depth }: { header?: Table["header"]; rows: Table["rows"]; depth: number }) {
    const cells = (row: Tokens.TableCell[], Cell: "th" | "td") =>
      row.map((cell, index) => (
        <Cell key={index} dir="auto" style={{ textAlign: cell.align ?? undefined }}>
          {draw(cell.tokens, depth + 1)}
        </Cell>
      ));
    return (
      <table>
        {header && (
          <thead>
            <tr>{cells(header, "th")}</tr>
          </thead>
        )}
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{cells(row, "td")}</tr>
          ))}
        </tbody>
      </table>
    );
  },
  (before, now) => before.rows === now.rows,
);

/** The HTML parser is given one entity at a time, and so never sees a tag. */
function decode(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, "text/html").body.textContent,
  );
}
