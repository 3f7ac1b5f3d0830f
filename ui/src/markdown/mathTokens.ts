// Finds TeX in Markdown: `$…$` and `\(…\)` in a line, `$$…$$` and `\[…\]` on display.

import type { MarkedOptions, Token } from "marked";

export interface MathToken {
  type: "math";
  raw: string;
  text: string;
  isDisplay: boolean;
}

// No blank line is crossed, so that an unclosed mark cannot swallow what follows it.
const DISPLAY = String.raw` {0,3}(?:\$\$((?:[^$\n]|\n(?!\n)){1,4000}?)\$\$|\\\[((?:.|\n(?!\n)){1,4000}?)\\\]) *(?:\n|$)`;
const BLOCK = new RegExp(`^${DISPLAY}`);
const BLOCK_AHEAD = new RegExp(`\n${DISPLAY}`);
// As in Pandoc, dollars hug their content and no digit follows, which leaves prices alone.
const INLINE = /^(?:\$\$([^$]{1,1000})\$\$|\\\((.{1,1000}?)\\\)|\$(?!\s)([^$\n`]{1,1000})(?<![\s\\])\$(?!\w))/;

function token(found: RegExpExecArray | null, isDisplay: boolean): Token | undefined {
  return found ? { type: "math", raw: found[0], text: found[1] ?? found[2] ?? found[3], isDisplay } : undefined;
}

export const MATH: MarkedOptions["extensions"] = {
  renderers: {},
  childTokens: {},
  block: [(source) => token(BLOCK.exec(source), true)],
  inline: [(source) => token(INLINE.exec(source), source.startsWith("$$"))],
  startBlock: [(source) => BLOCK_AHEAD.exec(source.split("\n\n", 1)[0] ?? "")?.index],
  startInline: [(source) => /\$|\\\(/.exec(source)?.index],
};
