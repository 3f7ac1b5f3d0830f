import "./plan.css";

/** Lines are only styled, and not read as Markdown, so that a check's command is shown to the letter. */
export function PlanDocument({ text }: { text: string }) {
  return (
    <div className="plan-document">
      {text.split("\n").map((line, index) => (
        <p
          key={index}
          dir="auto"
          className={/^\d+\. /.test(line) ? "numbered" : /^ {3}Check: /.test(line) ? "check" : ""}
        >
          {line}
        </p>
      ))}
    </div>
  );
}
