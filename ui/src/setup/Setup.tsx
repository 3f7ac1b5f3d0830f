import { useState } from "react";
import { Logo } from "../parts/Logo";
import { SettingsProvider } from "../settings/SettingsProvider";
import { BuiltinStep } from "./BuiltinStep";
import { KeyStep } from "./KeyStep";
import { SourceStep } from "./SourceStep";
import { ToolsStep } from "./ToolsStep";

export function Setup({ onDone }: { onDone: () => void }) {
  const [step, setStep] = useState<"source" | "builtin" | "key" | "tools">("source");
  const way = { onBack: () => setStep("source"), onNext: () => setStep("tools") };
  return (
    <main className="page">
      <div className="sheet">
        <Logo size={56} />
        <SettingsProvider>
          {step === "source" && <SourceStep onChoose={setStep} onSkip={onDone} />}
          {step === "builtin" && <BuiltinStep {...way} />}
          {step === "key" && <KeyStep {...way} />}
          {step === "tools" && <ToolsStep {...way} onNext={onDone} />}
        </SettingsProvider>
      </div>
    </main>
  );
}
