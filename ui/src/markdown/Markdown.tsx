import type { MarkedToken } from "marked";
import { memo } from "react";
import { draw } from "./draw";
import { parse, type Stream } from "./stream";
import "./markdown.css";

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return <div className="markdown">{draw(parse(text))}</div>;
});

export function StreamedMarkdown({ stream }: { stream: Stream }) {
  return (
    <div className="markdown">
      <Finished blocks={stream.finished} />
      {draw(stream.open)}
    </div>
  );
}

const Finished = memo(function Finished({ blocks }: { blocks: MarkedToken[] }) {
  return blocks.map((block, index) => <Block key={index} block={block} />);
});

const Block = memo(function Block({ block }: { block: MarkedToken }) {
  return draw([block]);
});
