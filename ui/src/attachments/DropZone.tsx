import { listen, TauriEvent } from "@tauri-apps/api/event";
import { Paperclip } from "lucide-react";
import { useEffect, useState } from "react";
import { focusComposer } from "../chat/focusComposer";
import { events } from "../core/bindings";
import { showAlert } from "../state/alert";
import { attachHeld } from "./attach";
import "./attachments.css";

/** A file that is dropped or pasted on a dialog is not meant for the message under it. */
const isCovered = () => document.querySelector("dialog[open]") !== null;

export function DropZone() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = [
      listen(TauriEvent.DRAG_ENTER, () => setOver(!isCovered())),
      listen(TauriEvent.DRAG_LEAVE, () => setOver(false)),
      listen(TauriEvent.DRAG_DROP, () => setOver(false)),
      events.handedOver.listen(() => isCovered() || attachHeld().then(focusComposer)),
    ];
    return () => {
      for (const started of listening) started.then((stop) => stop(), showAlert);
    };
  }, []);
  return (
    isOver && (
      <div className="drop-zone">
        <Paperclip /> Drop to attach
      </div>
    )
  );
}
