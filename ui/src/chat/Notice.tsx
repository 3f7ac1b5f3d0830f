import type { NoticeEntry } from "../core/bindings";
import { Markdown } from "../markdown/Markdown";
import { Callout } from "../parts/Callout";
import { Fold } from "../parts/Fold";

export function Notice({ entry: { text, detail } }: { entry: NoticeEntry }) {
  return detail ? (
    <Fold className="step" label={text}>
      <Markdown text={detail} />
    </Fold>
  ) : (
    <Callout tone="info">{text}</Callout>
  );
}
