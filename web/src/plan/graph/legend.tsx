import { Lock, Zap } from "lucide-react";
import type { ReactNode } from "react";
import type { Line } from "./model.ts";
import { strokeOf } from "./shapes.tsx";

export const PROVENANCES: Record<NonNullable<Line["provenance"]> | "order", string> = {
  declared: "Written in the plan or an issue",
  native: "A link on the forge",
  inferred: "A model's judgement",
  order: "Ordering only, and no real need",
};

export function Sample({ className }: { className: string }): ReactNode {
  return (
    <svg className={`graph-sample ${className}`} width="30" height="10" aria-hidden>
      <path className="reach" d="M0 5h30" />
      <path className="ink" d="M0 5h30" />
    </svg>
  );
}

export function Legend(): ReactNode {
  return (
    <ul className="graph-legend" aria-label="Legend">
      {(["declared", "native", "inferred", null] as const).map((provenance) => (
        <li key={provenance} title={PROVENANCES[provenance ?? "order"]}>
          <Sample className={strokeOf({ provenance })} /> {provenance ?? "order"}
        </li>
      ))}
      <li>
        <Sample className="graph-line critical" /> <Zap aria-hidden /> critical path
      </li>
      <li>
        <Lock aria-hidden /> gate
      </li>
      <li className="graph-keys">Arrow keys move, Esc clears</li>
    </ul>
  );
}
