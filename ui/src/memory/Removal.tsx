import { Button } from "../parts/Button";
import { Callout } from "../parts/Callout";

interface Props {
  question: string;
  verb: string;
  onKeep: () => void;
  onRemove: () => void;
}

/** Asks inside the row, so that the list stays in view. */
export function Removal({ question, verb, onKeep, onRemove }: Props) {
  const actions = (
    <>
      <Button onClick={onKeep}>Keep</Button>
      <Button look="danger" onClick={onRemove}>
        {verb}
      </Button>
    </>
  );
  return (
    <Callout tone="warning" actions={actions}>
      {question}
    </Callout>
  );
}
