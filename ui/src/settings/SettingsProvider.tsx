import { createContext, type ReactNode, use } from "react";
import { commands, type SettingsView, type SettingView } from "../core/bindings";
import { useLiveReport } from "../core/reports";
import { Failure } from "../parts/Callout";
import "./settings.css";

const Context = createContext<SettingsView>({ settings: [], backends: [] });

export function SettingsProvider({ children }: { children: ReactNode }) {
  const { value, problem } = useLiveReport(commands.settings);
  return value ? <Context value={value}>{children}</Context> : <Failure problem={problem} />;
}

export function useSettings(): SettingsView {
  return use(Context);
}

export function useSetting(key: string): SettingView | undefined {
  return useSettings().settings.find((setting) => setting.key === key);
}
