import { Bot, ChevronDown, ChevronRight, Layers, X } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { Link } from "wouter";
import { shortIdOf } from "../../../../src/core/task.ts";
import { plural } from "../../../../src/core/text.ts";
import { type Interval, SPAN_NAMES, type Span } from "../../../../src/core/timeline/span.ts";
import type { Lane } from "../../../../src/core/timeline/timeline.ts";
import { joinedName } from "../../../../src/core/whereabouts.ts";
import type { TaskSummary } from "../../../../src/operations/plan/summary.ts";
import { taskUrl, useQueryState } from "../../routes.ts";
import { Command } from "../../ui/command.tsx";
import { costOf, tokensOf } from "../../ui/figures.ts";
import { StatusIcon } from "../../ui/status.tsx";
import { clockOf, durationOf, lookOf, timeOf } from "./looks.ts";
import type { Scale } from "./scale.ts";

function extentOf({ from, to }: Interval, { placeOf }: Scale): CSSProperties {
  return { left: `${placeOf(from) * 100}%`, width: `${(placeOf(to) - placeOf(from)) * 100}%` };
}

const lastedOf = ({ time, open }: Span): string => `${durationOf(time)}${open ? " so far" : ""}`;

function factsOf({ attempt, machine, failed, reason }: Span): string[] {
  return [
    ...(joinedName(machine) ? [`on ${machine}`] : []),
    ...(attempt
      ? [
          `attempt ${attempt.number} by ${attempt.agent}`,
          `tokens ${tokensOf(attempt.usage)}`,
          `cost ${costOf(attempt.usage)}`,
        ]
      : []),
    ...(reason ? [failed ? `failed: ${reason}` : reason] : []),
  ];
}

function Spans({ lane: { id, of, spans, cut } }: { lane: Lane }): ReactNode {
  return (
    <div className="lane-spans stack tight">
      {cut > 0 && (
        <p className="muted">
          {plural(cut, "earlier span")} left out. <Command command={`towline task inspect ${id}`} />
        </p>
      )}
      <ol>
        {spans.map((span) => (
          <li key={`${span.from} ${span.kind}`}>
            <span className="muted">{clockOf(span.from)}</span>
            <span className={lookOf(span)} />
            <strong>{SPAN_NAMES[span.kind]}</strong>
            <span>{lastedOf(span)}</span>
            <span className="muted">{factsOf(span).join(" · ")}</span>
          </li>
        ))}
      </ol>
      {(of === "task" || of === "replica") && <Link href={taskUrl(id)}>Open {shortIdOf(id)}</Link>}
    </div>
  );
}

export function LaneRow({ lane, task, scale }: { lane: Lane; task: TaskSummary | undefined; scale: Scale }): ReactNode {
  const { query, changed } = useQueryState();
  const { id, of, spans, usage } = lane;
  const key = of === "plan" || of === "lead" ? `@${of}` : shortIdOf(id);
  const isOpen = query.at === key;
  const name = of === "plan" ? "The plan's checks" : of === "lead" ? "The lead" : (task?.title ?? key);
  return (
    <>
      <Link
        className={`lane of-${of}`}
        href={changed({ at: isOpen ? undefined : key })}
        replace
        aria-expanded={isOpen}
        data-row
      >
        <span className="lane-name">
          {isOpen ? <ChevronDown className="muted" aria-hidden /> : <ChevronRight className="muted" aria-hidden />}
          {task && <StatusIcon status={task.status} />}
          {of === "plan" && <Layers className="muted" aria-hidden />}
          {of === "lead" && <Bot className="muted" aria-hidden />}
          <span className="truncate">{name}</span>
        </span>
        <span className="lane-track" aria-hidden>
          {scale.folds.map((fold) => (
            <span key={fold.from} className="lane-fold" style={extentOf(fold, scale)} />
          ))}
          {spans.map((span) => (
            <span
              key={`${span.from} ${span.kind}`}
              className={lookOf(span)}
              style={extentOf(span, scale)}
              title={[`${SPAN_NAMES[span.kind]}, ${lastedOf(span)}`, ...factsOf(span)].join("\n")}
            >
              {span.failed && <X />}
              <span>{SPAN_NAMES[span.kind]}</span>
            </span>
          ))}
        </span>
        <span className="lane-figure">{lane.time > 0 || lane.unmeasured > 0 ? timeOf(lane) : ""}</span>
        <span className="lane-figure muted">{usage && costOf(usage)}</span>
      </Link>
      {isOpen && <Spans lane={lane} />}
    </>
  );
}
