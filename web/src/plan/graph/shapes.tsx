import { type EdgeProps, Handle, type MiniMapNodeProps, type NodeProps, Position } from "@xyflow/react";
import { Lock, LockOpen, Zap } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { GraphGate } from "../../../../src/core/plan-graph.ts";
import type { TaskSummary } from "../../../../src/operations/plan/summary.ts";
import { StatusIcon, toneOf } from "../../ui/status.tsx";
import { type Line, useScene } from "./model.ts";

// Each shape looks itself up in the scene, and hands what it finds to a memoised part. So a change draws only itself.

interface NodeState {
  id: string;
  isSelected: boolean;
  isEntry: boolean;
}

const HANDLES = (
  <>
    <Handle type="target" position={Position.Top} isConnectable={false} />
    <Handle type="source" position={Position.Bottom} isConnectable={false} />
  </>
);

const TaskCard = memo(function TaskCard(props: NodeState & { task: TaskSummary; isCritical: boolean }): ReactNode {
  const { id, task, isCritical, isSelected, isEntry } = props;
  return (
    <button
      type="button"
      className={`graph-task tone-${toneOf(task.status)} is-${task.status}${isCritical ? " critical" : ""}`}
      data-node={id}
      tabIndex={isEntry ? 0 : -1}
      aria-pressed={isSelected}
      title={task.title}
    >
      <span className="graph-task-title truncate">{task.title}</span>
      <span className="graph-task-foot">
        <span className="graph-task-icon" aria-hidden>
          <StatusIcon status={task.status} />
        </span>
        <span className="toned">{task.status}</span>
        <span className="truncate muted">{id}</span>
        {isCritical && <Zap role="img" aria-label="on the critical path" />}
      </span>
    </button>
  );
});

const GateCard = memo(function GateCard({ id, gate, isSelected, isEntry }: NodeState & { gate: GraphGate }): ReactNode {
  const holds = gate.state === "open";
  return (
    <button
      type="button"
      className={`graph-gate tone-${holds ? "warn" : "neutral"}`}
      data-node={id}
      tabIndex={isEntry ? 0 : -1}
      aria-pressed={isSelected}
    >
      {holds ? <Lock aria-hidden /> : <LockOpen aria-hidden />}
      <span className="truncate">Gate {gate.name}</span>
      <span className="for-readers">{holds ? "holds its task" : gate.state}</span>
    </button>
  );
});

export function GraphNode({ id }: NodeProps): ReactNode {
  const { tasks, gates, critical, selected, entry } = useScene();
  const [task, gate] = [tasks.get(id), gates.get(id)];
  const state = { id, isSelected: selected === id, isEntry: entry === id };
  return (
    <>
      {HANDLES}
      {task && <TaskCard {...state} task={task} isCritical={critical.has(id)} />}
      {gate && <GateCard {...state} gate={gate} />}
    </>
  );
}

export const strokeOf = ({ provenance }: Pick<Line, "provenance">): string => `graph-line by-${provenance ?? "order"}`;

const Stroke = memo(function Stroke({ className, path, tip }: Record<"className" | "path" | "tip", string>): ReactNode {
  return (
    <g className={className}>
      <path className="reach" d={path} />
      <path className="ink" d={path} />
      <path className="tip" d={tip} />
    </g>
  );
});

export function GraphEdge({ id, data }: EdgeProps): ReactNode {
  const { lines, selected } = useScene();
  const line = lines.get(id);
  if (!line) return null;
  const isNear = selected === line.source || selected === line.target;
  const marks = [line.isCritical && "critical", selected === id && "chosen", isNear && "near"].filter(Boolean);
  return <Stroke className={[strokeOf(line), ...marks].join(" ")} path={String(data?.path)} tip={String(data?.tip)} />;
}

export function MapNode({ id, x, y, width, height }: MiniMapNodeProps): ReactNode {
  const task = useScene().tasks.get(id);
  return <rect className={`graph-speck tone-${task ? toneOf(task.status) : "warn"}`} {...{ x, y, width, height }} />;
}
