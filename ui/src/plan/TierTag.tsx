import type { Tier } from "../core/bindings";

export const TIERS: Record<Tier, { tone: string; word: string }> = {
  green: { tone: "ok", word: "Proven" },
  yellow: { tone: "warning", word: "Unproven" },
  red: { tone: "failed", word: "Failing" },
};

export function TierTag({ tier }: { tier: Tier }) {
  return <span className={`tag ${TIERS[tier].tone}`}>{TIERS[tier].word}</span>;
}
