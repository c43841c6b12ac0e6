import { lazy, type ReactNode, Suspense } from "react";
import { useRead } from "../api/queries.ts";
import { useQueryState } from "../routes.ts";
import { Tabs, useTitle } from "../ui/parts.tsx";
import { Loaded, Loading } from "../ui/states.tsx";
import { Composer } from "./composer.tsx";
import { Delivery } from "./delivery.tsx";
import { Header, Standing } from "./header.tsx";
import { ChecksTab, TranscriptTab } from "./log-tabs.tsx";
import { Mail, useMail } from "./mail.tsx";
import { type Shown, tabQuery } from "./shown.ts";
import { Summary } from "./summary.tsx";
import "./task.css";
import "./viewer.css";

const DiffTab = lazy(() => import("./diff-tab.tsx"));

interface Tab {
  name: string;
  label: string;
  count?: number;
  Body(props: { task: Shown }): ReactNode;
}

function Title({ text }: { text: string }): ReactNode {
  useTitle(text);
  return null;
}

function Task({ task, isPane }: { task: Shown; isPane: boolean }): ReactNode {
  const { query, changed } = useQueryState();
  const summary: Tab = { name: "summary", label: "Summary", Body: Summary };
  const tabs: Tab[] = [
    summary,
    { name: "diff", label: "Diff", Body: DiffTab },
    { name: "transcript", label: "Transcript", Body: TranscriptTab },
    { name: "checks", label: "Checks", Body: ChecksTab },
    { name: "mail", label: "Mail", count: useMail(task.id).data?.total, Body: Mail },
    ...(task.hasDelivery ? [{ name: "delivery", label: "Delivery", Body: Delivery }] : []),
  ];
  const { name: current, Body } = tabs.find(({ name }) => name === query.tab) ?? summary;
  return (
    <>
      <Header task={task} isPane={isPane} />
      <Standing task={task} />
      <Tabs
        label="Parts of the task"
        current={current}
        tabs={tabs.map(({ name, label, count }) => ({
          name,
          url: changed(tabQuery(name)),
          label: (
            <>
              {label} {count ? <span className="count">{count}</span> : null}
            </>
          ),
        }))}
      />
      <div className="task-body">
        <Suspense fallback={<Loading />}>
          <Body task={task} />
        </Suspense>
      </div>
      <Composer task={task} />
    </>
  );
}

export function TaskView({ id, isPane = false }: { id: string; isPane?: boolean }): ReactNode {
  const shown = useRead("task show", { task: id });
  const Heading = isPane ? "h2" : "h1";
  return (
    <div className={isPane ? "task-view" : "page task-view"}>
      {!isPane && <Title text={shown.data?.title ?? id} />}
      {shown.error && !shown.data && <Heading className="task-title">{id}</Heading>}
      <Loaded query={shown}>{(task) => <Task key={task.id} task={task} isPane={isPane} />}</Loaded>
    </div>
  );
}

export default function TaskPage({ id }: { id: string }): ReactNode {
  return <TaskView id={id} />;
}
