import type { ReactNode } from "react";
import { SPAN_NAMES } from "../../../../src/core/timeline/span.ts";
import type { Total } from "../../../../src/core/timeline/timeline.ts";
import { costOf, tokensOf } from "../../ui/figures.ts";
import { Card } from "../../ui/parts.tsx";
import { lookOf, timeOf } from "./looks.ts";

interface Props {
  title: string;
  none: string;
  totals: Total[];
  size(total: Total): number;
  /** The figure, and a lesser one. */
  text(total: Total): [string, string];
}

/** The bars are also the legend of the lanes. */
function Bars({ title, none, totals, size, text }: Props): ReactNode {
  const most = Math.max(...totals.map(size)) || 1;
  return (
    <Card title={title}>
      {totals.length === 0 && <p className="muted small">{none}</p>}
      <ul className="totals">
        {totals
          .toSorted((a, b) => size(b) - size(a))
          .map((total) => (
            <li key={total.kind}>
              <span>{SPAN_NAMES[total.kind]}</span>
              <span aria-hidden>
                {size(total) > 0 && (
                  <span className={lookOf(total)} style={{ width: `${(size(total) / most) * 100}%` }} />
                )}
              </span>
              <span>{text(total)[0]}</span>
              <span className="muted">{text(total)[1]}</span>
            </li>
          ))}
      </ul>
    </Card>
  );
}

const timed = (total: Total): [string, string] => [timeOf(total), `×${total.count}`];

function spent({ usage }: Total): [string, string] {
  if (!usage) return ["", ""];
  return [
    usage.cost.total === null ? "cost unknown" : costOf(usage),
    usage.tokens.total === null ? "" : `${tokensOf(usage)} tokens`,
  ];
}

export function Totals({ totals }: { totals: Total[] }): ReactNode {
  const time = (total: Total): number => total.time;
  const paid = totals.filter(({ usage }) => usage);
  // Some agents tell their tokens and no price.
  const measure = paid.some(({ usage }) => usage?.cost.total) ? "cost" : "tokens";
  return (
    <div className="timeline-totals">
      <Bars
        title="Time at work"
        none="Nothing has run."
        totals={totals.filter(({ type }) => type !== "wait")}
        size={time}
        text={timed}
      />
      <Bars
        title="Time waiting"
        none="No task has waited."
        totals={totals.filter(({ type }) => type === "wait")}
        size={time}
        text={timed}
      />
      <Bars
        title="Cost and tokens"
        none="No agent has run."
        totals={paid}
        size={({ usage }) => usage?.[measure].total ?? 0}
        text={spent}
      />
    </div>
  );
}
