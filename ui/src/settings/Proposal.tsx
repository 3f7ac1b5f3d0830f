import { useTask } from "../core/useTask";
import { Button } from "../parts/Button";
import { Callout, Failure } from "../parts/Callout";
import { saveSetting, useProposal } from "./save";

export function Proposal() {
  const { proposal } = useProposal();
  const { problem, run } = useTask();
  if (!proposal) return null;
  const actions = (
    <>
      <Button onClick={() => useProposal.setState({ proposal: null })}>No limit</Button>
      <Button look="primary" onClick={() => run(() => saveSetting(proposal.key, proposal.value))}>
        Set the limit
      </Button>
    </>
  );
  return (
    <Callout tone="warning" actions={actions}>
      {proposal.question}
      <Failure problem={problem} />
    </Callout>
  );
}
