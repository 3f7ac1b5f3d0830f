import { commands } from "../core/bindings";
import { attempt } from "../state/alert";
import { ensureConversation } from "../state/conversation";

/** The core's limit. A larger file is refused before it is read. */
const MAX_MIB = 32;

export function pickAttachments(): Promise<void> {
  return attempt(commands.pickAttachments);
}

/** Attaches what the shell holds: the files that were dropped, picked or, on Linux, pasted. */
export function attachHeld(): Promise<void> {
  return attempt(async () => commands.attachHeld(await ensureConversation()));
}

export function attachPasted(files: File[]): Promise<void> {
  return attempt(async () => {
    const conversation = await ensureConversation();
    for (const file of files) {
      if (file.size > MAX_MIB * 2 ** 20) throw `That cannot be attached: ${file.name} is over ${MAX_MIB} MiB.`;
      await commands.attachPasted(conversation, file.name, await base64Of(file));
    }
  });
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",").at(-1) ?? "");
    reader.onerror = () => reject(`That cannot be attached: ${file.name} cannot be read.`);
    reader.readAsDataURL(file);
  });
}
