import "./styles/theme.css";
import "./styles/controls.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { commands, events } from "./core/bindings";
import { refresh, useRevision } from "./core/reports";
import { showAlert } from "./state/alert";
import { reload } from "./state/conversation";
import { loadDrafts, saveDrafts } from "./state/drafts";
import { hear } from "./state/jobs";

loadDrafts();
useRevision.subscribe(loadDrafts);
useRevision.subscribe(reload);
events.leaving.listen(() => saveDrafts().then(commands.draftsSaved)).catch(showAlert);
events.changed.listen(refresh).catch(showAlert);
events.alerted.listen(({ payload }) => hear(payload)).catch(showAlert);

// The webview's own menu offers Back and Reload, and is only of use on text.
document.addEventListener("contextmenu", (event) => {
  const isOnField = event.target instanceof Element && event.target.matches("input, textarea");
  if (!isOnField && document.getSelection()?.type !== "Range") event.preventDefault();
});

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
