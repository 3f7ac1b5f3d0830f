import { X } from "lucide-react";
import { IconButton } from "../parts/Button";
import { Callout } from "../parts/Callout";
import { dismissAlert, useAlert } from "../state/alert";

export function Alert() {
  const message = useAlert();
  const dismiss = <IconButton icon={X} label="Dismiss" className="small" onClick={dismissAlert} />;
  return (
    message && (
      <Callout tone="failed" actions={dismiss}>
        {message}
      </Callout>
    )
  );
}
