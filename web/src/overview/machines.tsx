import type { ReactNode } from "react";
import { sentence } from "../../../src/core/report/finding.ts";
import type { MachineSummary } from "../../../src/operations/machine/list.ts";
import { useRead } from "../api/queries.ts";
import { Card } from "../ui/parts.tsx";
import { Badge } from "../ui/status.tsx";
import { Age } from "../ui/time.tsx";

const TONES = { live: "good", silent: "warn", lost: "neutral", "cut-off": "bad", incompatible: "bad" } as const;

function MachineRow({ machine }: { machine: MachineSummary }): ReactNode {
  const { name, state, draining, slots, running, checking, labels, lastContact } = machine;
  return (
    <li className="stack tight">
      <div className="cluster spread">
        <h3>{name}</h3>
        <div className="cluster">
          {draining && <Badge tone="warn">draining</Badge>}
          <Badge tone={TONES[state]}>{state}</Badge>
        </div>
      </div>
      <p className="meta">
        {state === "live" ? (
          <>
            <span>
              {running} of {slots} agents
            </span>
            <span>
              {checking} of {slots} checks
            </span>
          </>
        ) : (
          <span>
            Last heard <Age at={lastContact} />
          </span>
        )}
        {labels.length > 0 && <span>{labels.join(", ")}</span>}
      </p>
    </li>
  );
}

export function Machines(): ReactNode {
  const { machines = [], outage } = useRead("machine list", { joined: true }).data ?? {};
  if (machines.length === 0) return null;
  return (
    <Card title="Machines" flush aside={<span className="count">{machines.length}</span>}>
      <ul className="rows">
        {outage && <li className="muted small">{sentence(`As last stored, since ${outage}`)}</li>}
        {machines.map((machine) => (
          <MachineRow key={machine.name} machine={machine} />
        ))}
      </ul>
    </Card>
  );
}
