import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { attempt } from "../state/alert";
import { closePanel, type Panel } from "../state/panel";

export function Confirm({ title, text, verb, act }: Extract<Panel, { name: "confirm" }>) {
  const confirm = () => {
    closePanel();
    void attempt(act);
  };
  const footer = (
    <>
      <Button onClick={closePanel}>Cancel</Button>
      <Button look="danger" onClick={confirm}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={closePanel} footer={footer}>
      <p className="dialog-body">{text}</p>
    </Dialog>
  );
}
