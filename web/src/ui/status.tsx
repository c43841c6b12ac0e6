import {
  Archive,
  Ban,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CirclePlay,
  GitMerge,
  type LucideIcon,
  OctagonAlert,
  PencilLine,
  ScanSearch,
  Timer,
} from "lucide-react";
import type { ReactNode } from "react";
import type { PlanStatus } from "../../../src/core/plan.ts";
import type { TaskStatus } from "../../../src/core/task.ts";
import { grouped } from "../../../src/core/text.ts";

/** A class `tone-…` sets the variables `--tone` and `--tone-soft`. */
export type Tone = "neutral" | "accent" | "info" | "violet" | "good" | "warn" | "bad";

const LOOKS: Record<TaskStatus | PlanStatus, [Tone, LucideIcon]> = {
  waiting: ["neutral", CircleDashed],
  ready: ["accent", Timer],
  working: ["info", CirclePlay],
  verifying: ["warn", ScanSearch],
  delivered: ["good", CircleCheck],
  landed: ["violet", GitMerge],
  blocked: ["bad", OctagonAlert],
  cancelled: ["neutral", Ban],
  archived: ["neutral", Archive],
  draft: ["neutral", PencilLine],
  active: ["info", CircleDot],
  stopped: ["warn", CirclePause],
  completed: ["violet", CircleCheck],
};

export function toneOf(status: TaskStatus | PlanStatus): Tone {
  return LOOKS[status][0];
}

export function Badge({
  tone = "neutral",
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}): ReactNode {
  return (
    <span className={`badge tone-${tone}`}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

/** A shape and a word as well as a colour. */
export function Status({ status, count }: { status: TaskStatus | PlanStatus; count?: number }): ReactNode {
  const [tone, icon] = LOOKS[status];
  return (
    <Badge tone={tone} icon={icon}>
      {count === undefined ? status : `${grouped(count)} ${status}`}
    </Badge>
  );
}

export function StatusIcon({ status }: { status: TaskStatus | PlanStatus }): ReactNode {
  const [tone, Icon] = LOOKS[status];
  return <Icon className={`toned tone-${tone}`} role="img" aria-label={status} />;
}

const ORDER: readonly TaskStatus[] = [
  "archived",
  "landed",
  "delivered",
  "verifying",
  "working",
  "blocked",
  "ready",
  "waiting",
  "cancelled",
];

/** How a plan's tasks stand: a bar, and the same in words. */
export function Progress({ counts }: { counts: Partial<Record<TaskStatus, number>> }): ReactNode {
  const present = ORDER.filter((status) => counts[status]);
  return (
    <div className="progress">
      <div className="progress-bar" aria-hidden>
        {present.map((status) => (
          <span key={status} className={`tone-${toneOf(status)}`} style={{ flexGrow: counts[status] }} />
        ))}
      </div>
      <div className="cluster">
        {present.map((status) => (
          <Status key={status} status={status} count={counts[status]} />
        ))}
      </div>
    </div>
  );
}
