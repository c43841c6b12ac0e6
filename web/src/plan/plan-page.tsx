import { ChartGantt, Layers, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/queries.ts";
import { planUrl, useQueryState } from "../routes.ts";
import { Tabs, useTitle } from "../ui/parts.tsx";
import { Loaded, Loading } from "../ui/states.tsx";
import { GraphTab } from "./graph/graph-tab.tsx";
import { PlanHeader } from "./header.tsx";
import { StackTab } from "./stack-tab.tsx";
import { TimelineTab } from "./timeline/timeline-tab.tsx";
import "./plan.css";

/** Each is named as the flag of `plan show` that it reads. */
const TABS = [
  ["graph", "Graph", Workflow],
  ["timeline", "Timeline", ChartGantt],
  ["stack", "Stack", Layers],
] as const;

export default function PlanPage({ id }: { id: string }): ReactNode {
  const { query } = useQueryState();
  const [tab] = TABS.find(([name]) => name === query.tab) ?? TABS[0];
  const shown = useRead("plan show", { plan: id, [tab]: true }, { keepPrevious: true });
  useTitle(shown.data?.title ?? id);
  const tabs = TABS.map(([name, label, Icon]) => ({
    name,
    url: planUrl(id, { tab: name === "graph" ? undefined : name }),
    label: (
      <>
        <Icon aria-hidden /> {label}
      </>
    ),
  }));
  return (
    <div className="page plan">
      {!shown.data && <h1>{id}</h1>}
      <Loaded query={shown}>
        {(plan) => (
          <>
            <PlanHeader plan={plan} />
            <Tabs label="Views of the plan" current={tab} tabs={tabs} />
            {!plan[tab] && <Loading />}
            {tab === "graph" && plan.graph && <GraphTab plan={plan} graph={plan.graph} />}
            {tab === "timeline" && plan.timeline && <TimelineTab plan={plan} timeline={plan.timeline} />}
            {tab === "stack" && plan.stack && <StackTab plan={plan} stacks={plan.stack} />}
          </>
        )}
      </Loaded>
    </div>
  );
}
