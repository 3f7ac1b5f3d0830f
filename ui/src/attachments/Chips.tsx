import { FileText, Image, X } from "lucide-react";
import { useCallback } from "react";
import { focusComposer } from "../chat/focusComposer";
import { type AttachmentView, commands } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { IconButton } from "../parts/Button";
import { attempt } from "../state/alert";
import "./attachments.css";

export function Chips({ files, onRemove }: { files: AttachmentView[]; onRemove?: (id: string) => void }) {
  return (
    files.length > 0 && (
      <ul className="chips" aria-label="Attachments">
        {files.map(({ id, name, size }) => (
          <li key={id} title={name}>
            {/\.(png|jpe?g|gif|webp)$/i.test(name) ? <Image /> : <FileText />}
            <bdi className="clipped">{name}</bdi>
            <span className="hint">{size}</span>
            {onRemove && (
              <IconButton icon={X} label={`Remove ${name}`} className="small" onClick={() => onRemove(id)} />
            )}
          </li>
        ))}
      </ul>
    )
  );
}

/** Those that go with the next message. */
export function UnsentChips({ conversation }: { conversation: string }) {
  const { value: files = [] } = useLiveReport(useCallback(() => commands.attachments(conversation), [conversation]));
  return <Chips files={files} onRemove={(id) => attempt(() => commands.detach(id)).then(focusComposer)} />;
}
