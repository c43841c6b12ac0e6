import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { ChartGantt } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Link } from "wouter";
import { shortIdOf } from "../../../../src/core/task.ts";
import { plural } from "../../../../src/core/text.ts";
import type { Interval } from "../../../../src/core/timeline/span.ts";
import type { Timeline } from "../../../../src/core/timeline/timeline.ts";
import type { PlanSummary } from "../../../../src/operations/plan/summary.ts";
import { catalogUrl, useQueryState } from "../../routes.ts";
import { Card } from "../../ui/parts.tsx";
import { Empty } from "../../ui/states.tsx";
import { LaneRow } from "./lane.tsx";
import { clockOf, durationOf } from "./looks.ts";
import { scaleOf } from "./scale.ts";
import { Totals } from "./totals.tsx";
import "./timeline.css";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const [HOUR, DAY] = [3_600_000, 86_400_000];

interface Props {
  plan: PlanSummary;
  timeline: Timeline;
}

function Lanes({ plan, timeline: { lanes, running, cut }, range }: Props & { range: Interval }): ReactNode {
  const tasks = useMemo(() => new Map(plan.tasks.map((task) => [task.id, task])), [plan.tasks]);
  const scale = useMemo(
    () =>
      scaleOf(
        range,
        lanes.flatMap(({ spans }) => spans.filter(({ type }) => type !== "wait")),
      ),
    [range, lanes],
  );
  const list = useRef<HTMLUListElement>(null);
  const [top, setTop] = useState(0);
  // What lies above the list grows and shrinks as the plan runs.
  useLayoutEffect(() => setTop(Math.round((list.current?.getBoundingClientRect().top ?? 0) + scrollY)));
  const rows = useWindowVirtualizer({ count: lanes.length, estimateSize: () => 37, overscan: 20, scrollMargin: top });
  const { at } = useQueryState().query;
  const [linked] = useState(() => lanes.findIndex(({ id }) => shortIdOf(id) === at));
  const isMeasured = top > 0;
  useEffect(() => {
    if (linked >= 0 && isMeasured) rows.scrollToIndex(linked);
  }, [linked, isMeasured, rows]);

  const length = range.to - range.from;
  const aside = (
    <p className="meta">
      <span>
        Something ran for {durationOf(running)} of {durationOf(length)}
      </span>
      {scale.folds.length > 0 && <span>shaded time is drawn shorter</span>}
    </p>
  );
  return (
    <Card title="Attempts, checks and waits" aside={aside} flush>
      <div className="lane lane-axis" aria-hidden>
        <span className="lane-name">Task</span>
        <span className="lane-ticks">
          {TICKS.map((place) => (
            <span key={place}>{clockOf(scale.instantAt(place), { seconds: length < HOUR, day: length > DAY })}</span>
          ))}
        </span>
        <span className="lane-figure">At work</span>
        <span className="lane-figure">Cost</span>
      </div>
      <ul ref={list} className="lanes" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => {
          const lane = lanes[index];
          return (
            lane && (
              <li
                key={lane.id}
                ref={rows.measureElement}
                data-index={index}
                style={{ top: start - top }}
                aria-posinset={index + 1}
                aria-setsize={lanes.length}
              >
                <LaneRow lane={lane} task={tasks.get(lane.id)} scale={scale} />
              </li>
            )
          );
        })}
      </ul>
      {cut > 0 && (
        <p className="card-body muted small">
          {plural(cut, "shorter task")} left out, and counted in the totals.{" "}
          <Link href={catalogUrl({ plan: plan.id })}>List them all</Link>
        </p>
      )}
    </Card>
  );
}

export function TimelineTab({ plan, timeline }: Props): ReactNode {
  if (!timeline.range || timeline.totals.every(({ type }) => type === "wait"))
    return (
      <Empty icon={ChartGantt} title="Nothing has run yet">
        <p>Attempts, checks and waits show here from the moment that the first task starts.</p>
      </Empty>
    );
  return (
    <>
      <Totals totals={timeline.totals} />
      <Lanes plan={plan} timeline={timeline} range={timeline.range} />
    </>
  );
}
