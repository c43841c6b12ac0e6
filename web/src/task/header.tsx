import { Info, LoaderCircle, MessageCircleQuestion, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { actionFor } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { planUrl, taskUrl } from "../routes.ts";
import { Fix, FixButton } from "../ui/fix.tsx";
import { OutsideLink } from "../ui/outside-link.tsx";
import { QuestionForm } from "../ui/question.tsx";
import { Reason } from "../ui/sentence.tsx";
import { Badge, Status } from "../ui/status.tsx";
import { Age } from "../ui/time.tsx";
import { Word } from "../ui/word.tsx";
import type { Shown } from "./shown.ts";

export function Header({ task, isPane }: { task: Shown; isPane: boolean }): ReactNode {
  const { id, plan, title, status, verdict, pullRequest, offers, fix, replicaOf } = task;
  const Heading = isPane ? "h2" : "h1";
  return (
    <header className="title-bar">
      <div className="stack tight">
        <Heading className="task-title">{title}</Heading>
        <div className="cluster">
          <Status status={status} />
          {verdict && verdict !== "failed" && <Word word={verdict} />}
          {task.held && <Badge tone="warn">held</Badge>}
          <div className="meta">
            <span>
              <Link href={planUrl(plan)}>{plan}</Link>
              {id.slice(plan.length)}
            </span>
            {replicaOf && (
              <span>
                replica of <Link href={taskUrl(replicaOf)}>{replicaOf}</Link>
              </span>
            )}
            {task.issueUrl && (
              <span>
                <OutsideLink url={task.issueUrl}>issue #{task.issue}</OutsideLink>
              </span>
            )}
            {pullRequest && (
              <span>
                <OutsideLink url={pullRequest.url}>pull request #{pullRequest.number}</OutsideLink>
              </span>
            )}
            <Age at={task.since} />
          </div>
        </div>
      </div>
      <div className="cluster">
        {offers.map((command) => command !== fix && <FixButton key={command} command={command} />)}
      </div>
    </header>
  );
}

/** What it is doing, or why it is not. */
export function Standing({ task }: { task: Shown }): ReactNode {
  const { id, status, reason, fix, activity, warnings } = task;
  const questions = useRead("question list", { task: id }).data?.questions ?? [];
  // The form is the better way to what that fix shows.
  const isAsking = questions.length > 0 && fix !== null && actionFor(fix)?.operation === "question show";
  const isBlocked = status === "blocked";
  return (
    <>
      {questions.map((question) => (
        <div key={question.id} className="notice tone-warn">
          <MessageCircleQuestion aria-hidden />
          <div className="stack tight">
            <p className="meta">
              <strong>{question.task === id ? "Question" : `Question about ${question.task}`}</strong>
              <span>from {question.askedBy === "towline" ? "Towline" : `the ${question.askedBy}`}</span>
              <Age at={question.askedAt} />
            </p>
            <QuestionForm question={question} />
          </div>
        </div>
      ))}
      {(reason || fix) && !isAsking && (
        <div className={`notice tone-${isBlocked ? "bad" : fix ? "warn" : "neutral"}`}>
          {isBlocked ? <OctagonAlert aria-hidden /> : <Info aria-hidden />}
          <div className="stack tight">
            {reason && (
              <p className="prewrap">
                <Reason text={reason} />
              </p>
            )}
            {fix && <Fix command={fix} primary />}
          </div>
        </div>
      )}
      {activity && (
        <p className="task-activity muted small">
          <LoaderCircle className="spin" aria-hidden /> <span className="truncate">{activity}</span>
        </p>
      )}
      {warnings.map((warning) => (
        <div key={warning} className="notice tone-warn">
          <TriangleAlert aria-hidden />
          <div>
            <Reason text={warning} />
          </div>
        </div>
      ))}
    </>
  );
}
