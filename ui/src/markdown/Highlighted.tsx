import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";

const highlighter = createLowlight(common);

type Part = ReturnType<typeof highlighter.highlight>["children"][number];

export function Highlighted({ language, code }: { language: string; code: string }) {
  return highlighter.registered(language) ? highlighter.highlight(language, code).children.map(draw) : code;
}

function draw(part: Part, index: number): ReactNode {
  if (part.type !== "element") return part.type === "text" && part.value;
  return (
    <span key={index} className={String(part.properties.className).replaceAll(",", " ")}>
      {part.children.map(draw)}
    </span>
  );
}
