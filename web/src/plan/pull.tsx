import { Ban, CircleCheck, CircleDashed, CircleX, Clock, GitPullRequest, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { StackedPull } from "../../../src/core/plan-stack.ts";
import { OutsideLink } from "../ui/outside-link.tsx";
import type { Tone } from "../ui/status.tsx";
import { Age } from "../ui/time.tsx";

const LOOKS: Record<NonNullable<StackedPull["checks"]>[number]["state"], [Tone, LucideIcon]> = {
  passed: ["good", CircleCheck],
  failed: ["bad", CircleX],
  pending: ["warn", Clock],
  cancelled: ["neutral", Ban],
  absent: ["neutral", CircleDashed],
};

export function Pull({ pull }: { pull: StackedPull }): ReactNode {
  const { number, url, state, target, verdict, checks, cut, readAt } = pull;
  return (
    <div className="pull stack tight small">
      <p className="cluster">
        <GitPullRequest className="muted" aria-hidden />
        <OutsideLink url={url}>Pull request #{number}</OutsideLink>
        {state && <span className="count">{state}</span>}
        {target && (
          <span className="muted">
            into <code>{target}</code>
          </span>
        )}
      </p>
      {checks && checks.length > 0 && (
        <ul className="pull-checks" aria-label={`Checks of #${number}`}>
          {checks.map(({ name, state, url }, index) => {
            const [tone, Icon] = LOOKS[state];
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: two checks may share a name
              <li key={index}>
                <Icon className={`toned tone-${tone}`} aria-hidden />
                <OutsideLink url={url}>{name}</OutsideLink> <span className="muted">{state}</span>
              </li>
            );
          })}
          {cut > 0 && <li className="muted">and {cut} more on the forge</li>}
        </ul>
      )}
      <p className="meta">
        <span>{verdict?.text ?? (checks ? "its checks have not been judged" : "its checks have not been read")}</span>
        {readAt !== null && (
          <span>
            read <Age at={readAt} />
          </span>
        )}
      </p>
    </div>
  );
}
