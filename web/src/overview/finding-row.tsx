import type { ReactNode } from "react";
import { Link } from "wouter";
import { namesOf } from "../../../src/core/report/finding.ts";
import { isSeat } from "../../../src/core/seat.ts";
import { shortIdOf } from "../../../src/core/task.ts";
import type { Report } from "../../../src/operations/report/result.ts";
import { useRead } from "../api/queries.ts";
import { planUrl, taskUrl } from "../routes.ts";
import { Fix, FixButton } from "../ui/fix.tsx";
import { QuestionForm } from "../ui/question.tsx";
import { Sentence } from "../ui/sentence.tsx";
import { Loaded } from "../ui/states.tsx";
import { Badge } from "../ui/status.tsx";
import { Age } from "../ui/time.tsx";

export type FindingShown = Report["findings"][number];

const MOST_NAMED = 5;

function Subject({
  finding: { subject, plan, tasks, counts },
  known,
}: {
  finding: FindingShown;
  known: ReadonlySet<string>;
}): ReactNode {
  const owner = plan && known.has(plan) && !isSeat(plan) && (
    <Link className="name" href={planUrl(plan)} data-open={tasks.length === 0 || undefined}>
      {plan}
    </Link>
  );
  if (tasks.length === 0) return owner || subject;
  return (
    <>
      <span className="muted">{owner || plan} / </span>
      {tasks.slice(0, MOST_NAMED).map((id, index) => (
        <span key={id}>
          {index > 0 && ", "}
          <Link className="name" href={taskUrl(id)} data-open>
            {shortIdOf(id)}
          </Link>
        </span>
      ))}
      {counts.tasks > MOST_NAMED && ` and ${counts.tasks - MOST_NAMED} more`}
    </>
  );
}

function Asking({ id, dependents }: { id: number; dependents: readonly string[] }): ReactNode {
  return (
    <>
      <Loaded query={useRead("question show", { question: String(id) }, { pinnedTo: id })}>
        {(question) => <QuestionForm question={question} />}
      </Loaded>
      {dependents.length > 0 && <p className="muted small">This holds up {namesOf(dependents)}.</p>}
    </>
  );
}

export function FindingRow({ finding, known }: { finding: FindingShown; known: ReadonlySet<string> }): ReactNode {
  const {
    kind,
    project,
    since,
    agent,
    machine,
    actionable,
    evidence,
    fix,
    alternatives,
    waiting,
    decision,
    question,
    offers,
  } = finding;
  return (
    <li className="finding stack tight" data-row tabIndex={-1}>
      <div className="cluster spread">
        <div className="cluster">
          <h3>
            <Subject finding={finding} known={known} />
          </h3>
          <Badge tone={actionable ? (question ? "warn" : "bad") : kind === "delivered" ? "good" : "neutral"}>
            {kind.replaceAll("-", " ")}
          </Badge>
        </div>
        <p className="meta">
          {project && <span>{project}</span>}
          {agent && <span>{machine ? `${agent} on ${machine}` : agent}</span>}
          <Age at={since} />
        </p>
      </div>
      {question ? (
        <Asking id={question} dependents={finding.dependents} />
      ) : (
        <p>
          <Sentence text={evidence} />
        </p>
      )}
      {decision && <p className="small">{decision}</p>}
      {offers ? (
        <div className="cluster">
          {offers.map((command) => (
            <FixButton key={command} command={command} />
          ))}
        </div>
      ) : (
        waiting && (
          <p className="muted small">
            <Sentence text={waiting} />
          </p>
        )
      )}
      {!question &&
        [...(fix ? [fix] : []), ...alternatives].map((command) => (
          <Fix key={command} command={command} primary={actionable && command === fix} />
        ))}
    </li>
  );
}
