import type { NoticeEntry } from "../core/bindings";
import { Markdown } from "../markdown/Markdown";
import { Callout } from "../parts/Callout";
import { Fold } from "../parts/Fold";

export function Notice({ notice: { text, detail } }: { notice: NoticeEntry }) {
  return (
    <Callout tone="info">
      {text}
      {detail && (
        <Fold className="detail" label="Summary">
          <Markdown text={detail} />
        </Fold>
      )}
    </Callout>
  );
}
