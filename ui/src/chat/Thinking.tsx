import { Fold } from "../parts/Fold";

export function Thinking({ text }: { text: string }) {
  return (
    text && (
      <Fold className="thinking" label="Thinking">
        <p dir="auto" tabIndex={0}>
          {text}
        </p>
      </Fold>
    )
  );
}
