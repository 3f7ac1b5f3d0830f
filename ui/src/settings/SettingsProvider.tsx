import { createContext, type ReactNode, use } from "react";
import { commands, type SettingsView, type SettingView } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Pending } from "../parts/Pending";
import "./settings.css";

const Context = createContext<SettingsView>({ settings: [], backends: [] });

export function SettingsProvider({ children }: { children: ReactNode }) {
  const report = useLiveReport(commands.settings);
  return report.value ? <Context value={report.value}>{children}</Context> : <Pending report={report} />;
}

export function useSettings(): SettingsView {
  return use(Context);
}

export function useSetting(key: string): SettingView | undefined {
  return useSettings().settings.find((setting) => setting.key === key);
}
