import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { showAlert } from "../state/alert";
import { IconButton } from "./Button";

export function CopyButton({ label, text }: { label: string; text: string | (() => string) }) {
  const [isCopied, setCopied] = useState(false);
  return (
    <IconButton
      icon={isCopied ? Check : Copy}
      label={isCopied ? "Copied" : label}
      className="small"
      onClick={() =>
        navigator.clipboard.writeText(typeof text === "string" ? text : text()).then(() => setCopied(true), showAlert)
      }
      onBlur={() => setCopied(false)}
      onPointerLeave={() => setCopied(false)}
    />
  );
}
