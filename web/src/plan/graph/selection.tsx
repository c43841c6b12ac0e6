import { Zap } from "lucide-react";
import type { ReactNode } from "react";
import type { GraphGate } from "../../../../src/core/plan-graph.ts";
import type { TaskSummary } from "../../../../src/operations/plan/summary.ts";
import { OutsideLink } from "../../ui/outside-link.tsx";
import { Facts } from "../../ui/parts.tsx";
import { Reason } from "../../ui/sentence.tsx";
import { Badge, Status } from "../../ui/status.tsx";
import { Age } from "../../ui/time.tsx";
import { Choice, Lines, OpenTask } from "./choices.tsx";
import { PROVENANCES, Sample } from "./legend.tsx";
import { type Line, useScene } from "./model.ts";
import { strokeOf } from "./shapes.tsx";

export function TaskDetails({ id, task }: { id: string; task: TaskSummary }): ReactNode {
  const scene = useScene();
  const lines = [...scene.lines.values()];
  const { status, since, reason, activity, branch, verdict, pullRequest, replicas } = task;
  return (
    <>
      <div className="cluster small muted">
        <Status status={status} /> <Age at={since} />
        {scene.critical.has(id) && <Badge icon={Zap}>critical path</Badge>}
      </div>
      {(reason ?? activity) && <p className="prewrap">{reason ? <Reason text={reason} /> : activity}</p>}
      <OpenTask task={task} />
      <Facts
        rows={[
          ["Branch", <code key="branch">{branch}</code>],
          ["Verdict", verdict],
          ["Pull request", pullRequest && <OutsideLink url={pullRequest.url}>#{pullRequest.number}</OutsideLink>],
          ["Replicas", replicas.map(({ agent, state }) => `${agent}: ${state}`).join(", ")],
        ]}
      />
      <Lines title="Comes after" lines={lines.filter(({ target }) => target === id)} end="source" />
      <Lines title="Comes before" lines={lines.filter(({ source }) => source === id)} end="target" />
    </>
  );
}

export function LineDetails({ line, gate }: { line: Line; gate: GraphGate | undefined }): ReactNode {
  const { source, target, provenance, evidence, parent } = line;
  return (
    <>
      {gate && (
        <div className="stack tight">
          <p>
            <Badge tone={gate.state === "open" ? "warn" : "good"}>
              {gate.state === "open" ? "holds its task" : gate.state}
            </Badge>
          </p>
          <p>{gate.reason}</p>
          {gate.url && <OutsideLink url={gate.url}>See it on the forge</OutsideLink>}
        </div>
      )}
      <ul className="graph-choices">
        {!gate && <Choice node={source}>first</Choice>}
        <Choice node={target}>{gate ? "its task" : "then"}</Choice>
      </ul>
      {(provenance || !gate) && (
        <div>
          <h3 className="eyebrow">Provenance</h3>
          <p className="cluster">
            <Sample className={strokeOf(line)} /> <strong>{provenance ?? "order"}</strong>
          </p>
          <p className="small muted">{PROVENANCES[provenance ?? "order"]}</p>
        </div>
      )}
      <div className="stack tight">
        <h3 className="eyebrow">Evidence</h3>
        <blockquote className="graph-evidence prewrap">{evidence}</blockquote>
      </div>
      {parent && (
        <p className="small muted">
          The branch of {target} is built on that of {source}.
        </p>
      )}
      <OpenTask task={useScene().tasks.get(target)} />
    </>
  );
}
