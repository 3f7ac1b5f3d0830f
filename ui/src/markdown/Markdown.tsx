import type { MarkedToken } from "marked";
import { memo } from "react";
import { draw } from "./draw";
import { parse, type Stream } from "./stream";
import "./markdown.css";

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return <div className="markdown">{draw(parse(text))}</div>;
});

export function StreamedMarkdown({ stream: { sealed, finished, open } }: { stream: Stream }) {
  return (
    <div className="markdown">
      {[...sealed, [...finished, ...open]].map((blocks, index) => (
        <Group key={index} blocks={blocks} />
      ))}
    </div>
  );
}

const Group = memo(function Group({ blocks }: { blocks: MarkedToken[] }) {
  return (
    <div className="group">
      {blocks.map((block, index) => (
        <Block key={index} block={block} />
      ))}
    </div>
  );
});

const Block = memo(function Block({ block }: { block: MarkedToken }) {
  return draw([block]);
});
