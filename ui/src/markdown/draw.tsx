// Markdown tokens become React elements, never an HTML string. So raw HTML is only text, and no image is loaded.

import { Square, SquareCheck } from "lucide-react";
import type { MarkedToken, Token, Tokens } from "marked";
import { Fragment, type ReactNode } from "react";
import { Link } from "../parts/Link";
import { CodeBlock } from "./CodeBlock";

const MAX_DEPTH = 24;

export function draw(tokens: Token[], depth = 0): ReactNode {
  return tokens.map((token, index) => (
    <Fragment key={index}>{depth > MAX_DEPTH ? token.raw : drawOne(token as MarkedToken, depth)}</Fragment>
  ));
}

function drawOne(token: MarkedToken, depth: number): ReactNode {
  const inner = (tokens: Token[]) => draw(tokens, depth + 1);
  switch (token.type) {
    case "paragraph":
      return <p dir="auto">{inner(token.tokens)}</p>;
    case "heading": {
      const Heading = token.depth === 1 ? "h2" : token.depth === 2 ? "h3" : "h4";
      return <Heading dir="auto">{inner(token.tokens)}</Heading>;
    }
    case "blockquote":
      return <blockquote dir="auto">{inner(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? (
        <ol dir="auto" start={Number(token.start)}>
          {inner(token.items)}
        </ol>
      ) : (
        <ul dir="auto">{inner(token.items)}</ul>
      );
    case "list_item":
      return <li className={token.task ? "task" : undefined}>{inner(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? <SquareCheck aria-label="Done" /> : <Square aria-label="To do" />;
    case "table":
      return drawTable(token, inner);
    case "code":
      return <CodeBlock language={token.lang} code={token.text} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
    case "em":
    case "del":
      return <token.type>{inner(token.tokens)}</token.type>;
    case "codespan":
      return <code>{token.text}</code>;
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

function drawTable(table: Tokens.Table, inner: (tokens: Token[]) => ReactNode): ReactNode {
  const cells = (row: Tokens.TableCell[], Cell: "th" | "td") =>
    row.map((cell, index) => (
      <Cell key={index} dir="auto" style={{ textAlign: cell.align ?? undefined }}>
        {inner(cell.tokens)}
      </Cell>
    ));
  return (
    <div className="table-frame">
      <table>
        <thead>
          <tr>{cells(table.header, "th")}</tr>
        </thead>
        <tbody>
          {table.rows.map((row, index) => (
            <tr key={index}>{cells(row, "td")}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The HTML parser is given one entity at a time, and so never sees a tag. */
function decode(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, "text/html").body.textContent,
  );
}
