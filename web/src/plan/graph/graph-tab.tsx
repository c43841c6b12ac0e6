import { ReactFlowProvider } from "@xyflow/react";
import { Workflow } from "lucide-react";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { PlanGraph } from "../../../../src/core/plan-graph.ts";
import { shortIdOf } from "../../../../src/core/task.ts";
import { grouped } from "../../../../src/core/text.ts";
import type { PlanSummary } from "../../../../src/operations/plan/summary.ts";
import { catalogUrl, planUrl, useQueryState } from "../../routes.ts";
import { Command } from "../../ui/command.tsx";
import { Empty, Loading } from "../../ui/states.tsx";
import { Canvas } from "./canvas.tsx";
import { Details } from "./details.tsx";
import { Legend } from "./legend.tsx";
import { modelOf, SceneContext, topologyOf } from "./model.ts";
import { useLayout } from "./use-layout.ts";
import "@xyflow/react/dist/base.css";
import "./graph.css";

const MOST_TASKS = 2000;

interface Props {
  plan: PlanSummary;
  graph: PlanGraph;
}

function Undrawn({ plan, title }: { plan: string; title: string }): ReactNode {
  return (
    <Empty icon={Workflow} title={title}>
      <p>
        <Link href={catalogUrl({ plan })}>The catalog</Link> lists its tasks, and this prints its edges:
      </p>
      <Command command={`towline plan show ${plan} --graph`} />
    </Empty>
  );
}

function Drawn({ plan: { id: plan, tasks }, graph }: Props): ReactNode {
  const selected = useQueryState().query.at;
  const model = useMemo(() => modelOf(tasks, graph), [tasks, graph]);
  const layout = useLayout(topologyOf(model));
  const path = graph.criticalPath.tasks;
  const [start] = useState(() => shortIdOf((path.find(({ finished }) => !finished) ?? path[0])?.id ?? ""));
  const isNode = (id = ""): boolean => model.tasks.has(id) || model.gates.has(id);
  const sought = isNode(selected) ? selected : model.lines.get(selected ?? "")?.target;
  const entry = sought ?? (isNode(start) ? start : model.tasks.keys().next().value);
  const scene = useMemo(() => ({ ...model, selected, entry }), [model, selected, entry]);
  const select = useCallback((at: string | undefined) => navigate(planUrl(plan, { at }), { replace: true }), [plan]);
  if (layout === "failed") return <Undrawn plan={plan} title="The graph could not be laid out" />;
  return (
    <SceneContext value={scene}>
      <div className="card graph">
        {layout ? (
          <ReactFlowProvider>
            <Canvas layout={layout} sought={sought} start={start} select={select} />
          </ReactFlowProvider>
        ) : (
          <div className="graph-canvas">
            <Loading>Laying out the graph…</Loading>
          </div>
        )}
        <Legend />
        <Details path={graph.criticalPath} />
      </div>
    </SceneContext>
  );
}

export function GraphTab(props: Props): ReactNode {
  const { id, tasks } = props.plan;
  if (tasks.length === 0) return <Empty icon={Workflow} title="This plan has no task" />;
  if (tasks.length > MOST_TASKS)
    return <Undrawn plan={id} title={`A graph is drawn for up to ${grouped(MOST_TASKS)} tasks`} />;
  return <Drawn {...props} />;
}
