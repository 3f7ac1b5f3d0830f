import { Channel } from "@tauri-apps/api/core";
import { create } from "zustand";
import { commands, type DownloadProgress } from "../core/bindings";
import { attempt } from "./alert";

/** The download under way. It goes on wherever the user is in the window. */
export const useDownload = create<{ progress: DownloadProgress | null }>(() => ({ progress: null }));

export async function download(model: string, onComplete?: () => void): Promise<void> {
  const updates = new Channel<DownloadProgress>((progress) =>
    useDownload.setState((now) => (now.progress ? { progress } : now)),
  );
  useDownload.setState({ progress: { percent: 0, label: "Starting" } });
  await attempt(async () => (await commands.download(model, updates)) && onComplete?.());
  useDownload.setState({ progress: null });
}
