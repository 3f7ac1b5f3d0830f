import { useCallback } from "react";
import { type ActionView, commands } from "../core/bindings";
import { useReport } from "../core/reports";
import { FileTable } from "./FileTable";
import { PreviewView } from "./PreviewView";

/** What was shown for approval, unless the table of changed files says the same, and then that table. */
export function ActionDetails({ action: { id, kind, changed } }: { action: ActionView }) {
  const preview = useReport(useCallback(() => commands.action(id), [id])).value?.preview;
  return (
    <>
      {preview && (preview.type !== "files" || changed.length === 0) && <PreviewView preview={preview} kind={kind} />}
      {changed.length > 0 && <FileTable rows={changed} />}
    </>
  );
}
