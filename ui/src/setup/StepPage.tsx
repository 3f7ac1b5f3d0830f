import { type ReactNode, useEffect, useRef } from "react";
import { Button } from "../parts/Button";

export interface Way {
  onBack: () => void;
  onNext: () => void;
}

interface Props {
  title: string;
  lead: string;
  onBack?: () => void;
  forward?: ReactNode;
  below?: ReactNode;
  children: ReactNode;
}

export function StepPage({ title, lead, onBack, forward, below, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <>
      <header>
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        <p className="lead">{lead}</p>
      </header>
      {children}
      <footer className="row">
        {onBack && <Button onClick={onBack}>Back</Button>}
        <span className="grow" />
        {forward}
      </footer>
      {below}
    </>
  );
}
