// Splits Markdown into blocks as it arrives, so that only its unfinished end is ever parsed again.

import { Lexer, type MarkedToken, type Tokens } from "marked";
import { MATH } from "./mathTokens";

// A paragraph beyond either limit is shown as plain text: unmatched marks take quadratic time to parse.
const MAX_INLINE_CHARS = 20_000;
const MAX_INLINE_MARKS = 300;
const MARKS = /[*_~`[<]+/g;
const LIST_PIECE_ITEMS = 20;
const PIECE_LINES = 30;
const GROUP_BLOCKS = 32;

/** A long code block or table sheds its finished lines into `earlier`, a piece at a time. */
export type Code = Tokens.Code & { earlier?: string[] };
export type Table = Tokens.Table & { earlier?: Tokens.Table["rows"][] };

export interface Stream {
  /** Full groups of finished blocks. They never change, so drawing and layout pass over each in one step. */
  sealed: MarkedToken[][];
  finished: MarkedToken[];
  open: MarkedToken[];
  /** The source of the open blocks, less what the first has shed. */
  tail: string;
  /** All that has arrived. */
  source: string;
}

export const EMPTY_STREAM: Stream = { sealed: [], finished: [], open: [], tail: "", source: "" };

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
    const tokens = new BoundedLexer({ gfm: true, breaks: true, extensions: MATH }).lex(source) as MarkedToken[];
    return tokens.filter((token) => token.type !== "space");
  } catch {
    // Nested too deeply for the parser's stack.
    return [{ type: "paragraph", raw: source, text: source, tokens: [plain(source)] }];
  }
}

export function extend(stream: Stream, text: string): Stream {
  const tail = stream.tail + text.replaceAll("\r", "");
  const [before, open] = [stream.open[0], parse(tail).flatMap(splitLongList)];
  if (before && "earlier" in before && open[0]) Object.assign(open[0], { earlier: before.earlier });
  const next = { ...stream, open, tail, source: stream.source + text };
  const last = open.at(-1);
  if (!last || !canShed(last)) {
    // The last block can still turn out to belong to the one before it, so two stay open.
    return keepOpen(next, 2);
  }
  const alone = keepOpen(next, 1);
  return alone.open.length === 1 ? shed(alone, last) : alone;
}

function keepOpen(stream: Stream, count: number): Stream {
  const { open, tail } = stream;
  const [done, kept] = [open.slice(0, -count), open.slice(-count)];
  const start = kept.reduceRight((end, block) => tail.slice(0, end).lastIndexOf(block.raw.trimEnd()), tail.length);
  if (done.length === 0 || start <= 0) return stream;
  const next = { ...stream, finished: [...stream.finished, ...done], open: kept, tail: tail.slice(start) };
  return next.finished.length < GROUP_BLOCKS
    ? next
    : { ...next, sealed: [...next.sealed, next.finished], finished: [] };
}

/** The lines that stay after a piece is shed hold the one being written, and a fence that closes. */
function canShed(block: MarkedToken): block is Code | Table {
  if (block.type === "table") return block.rows.length > PIECE_LINES + 2;
  return block.type === "code" && !block.codeBlockStyle && block.text.split("\n").length > PIECE_LINES + 2;
}

/** Takes a piece out of the tail, and leaves the opening fence or the table's head to parse the rest under. */
function shed(stream: Stream, block: Code | Table): Stream {
  const lines = stream.tail.replace(/^\s*\n/, "").split("\n");
  const tail = lines.toSpliced(block.type === "code" ? 1 : 2, PIECE_LINES).join("\n");
  const rest = block.type === "code" ? shedCode(block) : shedRows(block);
  return canShed(rest) ? shed({ ...stream, tail }, rest) : { ...stream, tail, open: [rest] };
}

function shedCode({ earlier = [], ...block }: Code): Code {
  const lines = block.text.split("\n");
  const piece = `${lines.splice(0, PIECE_LINES).join("\n")}\n`;
  return { ...block, earlier: [...earlier, piece], text: lines.join("\n") };
}

function shedRows({ earlier = [], ...block }: Table): Table {
  return { ...block, earlier: [...earlier, block.rows.slice(0, PIECE_LINES)], rows: block.rows.slice(PIECE_LINES) };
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
