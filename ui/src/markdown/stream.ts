// Splits Markdown into blocks as it arrives, so that only its unfinished end is ever parsed again.

import { Lexer, type MarkedToken, type Tokens } from "marked";

// A paragraph beyond either limit is shown as plain text: unmatched marks take quadratic time to parse.
const MAX_INLINE_CHARS = 20_000;
const MAX_INLINE_MARKS = 300;
const MARKS = /[*_~`[<]+/g;
const LIST_PIECE_ITEMS = 20;
const GROUP_BLOCKS = 32;

export interface Stream {
  /** Full groups of finished blocks. They never change, so drawing and layout pass over each in one step. */
  sealed: MarkedToken[][];
  finished: MarkedToken[];
  open: MarkedToken[];
  /** The source of the open blocks. */
  tail: string;
}

export const EMPTY_STREAM: Stream = { sealed: [], finished: [], open: [], tail: "" };

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: MarkedToken[] = []) {
    const isModest = source.length <= MAX_INLINE_CHARS && (source.match(MARKS)?.length ?? 0) <= MAX_INLINE_MARKS;
    if (isModest) return super.inlineTokens(source, tokens);
    tokens.push(plain(source));
    return tokens;
  }
}

function plain(text: string): Tokens.Escape {
  return { type: "escape", raw: text, text };
}

export function parse(source: string): MarkedToken[] {
  try {
    const tokens = new BoundedLexer({ gfm: true, breaks: true }).lex(source) as MarkedToken[];
    return tokens.filter((token) => token.type !== "space");
  } catch {
    // Nested too deeply for the parser's stack.
    return [{ type: "paragraph", raw: source, text: source, tokens: [plain(source)] }];
  }
}

export function extend(stream: Stream, text: string): Stream {
  const tail = stream.tail + text.replaceAll("\r", "");
  const open = parse(tail).flatMap(splitLongList);
  // The last block can still turn out to belong to the one before it, so two stay open.
  const [done, kept] = [open.slice(0, -2), open.slice(-2)];
  const start = kept.reduceRight((end, block) => tail.slice(0, end).lastIndexOf(block.raw.trimEnd()), tail.length);
  if (done.length === 0 || start <= 0) return { ...stream, open, tail };
  const next = { ...stream, finished: [...stream.finished, ...done], open: kept, tail: tail.slice(start) };
  return next.finished.length < GROUP_BLOCKS
    ? next
    : { ...next, sealed: [...next.sealed, next.finished], finished: [] };
}

function splitLongList(block: MarkedToken): MarkedToken[] {
  if (block.type !== "list" || block.items.length <= LIST_PIECE_ITEMS) return [block];
  const piece = (from: number, to?: number): Tokens.List => {
    const items = block.items.slice(from, to);
    return { ...block, items, start: Number(block.start) + from, raw: items.map((item) => item.raw).join("") };
  };
  const last = block.items.length - 1;
  return [piece(0, last - 1), piece(last - 1, last), piece(last)];
}
