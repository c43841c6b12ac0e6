import type { ReactNode } from "react";
import { Link } from "wouter";
import { shortIdOf } from "../../../src/core/task.ts";
import { shortCommit } from "../../../src/core/text.ts";
import { onMachine } from "../../../src/core/whereabouts.ts";
import { taskUrl } from "../routes.ts";
import { costOf } from "../ui/figures.ts";
import { Card } from "../ui/parts.tsx";
import { Reason } from "../ui/sentence.tsx";
import type { Shown } from "./shown.ts";
import { WordRow } from "./word-row.tsx";

export function Replicas({ task: { replicas, choice } }: { task: Shown }): ReactNode {
  if (replicas.length === 0) return null;
  return (
    <Card title="Replicas" flush>
      <ul className="rows task-rows">
        {replicas.map(({ id, agent, machine, state, head, usage, reason, activity }) => (
          <WordRow key={id} word={state}>
            <Link className="name" href={taskUrl(id)}>
              {shortIdOf(id)}
            </Link>
            <p className="meta">
              <span>{agent + onMachine(machine)}</span>
              {usage.cost.total !== null && <span>{costOf(usage)}</span>}
              {head && <Link href={taskUrl(id, { tab: "diff" })}>Changes in {shortCommit(head)}</Link>}
            </p>
            <p className="small">
              {choice?.kind === "pick" && choice.replica === id ? (
                <Reason text={`${choice.by ? `By ${choice.by}. ` : ""}${choice.reason}`} />
              ) : reason ? (
                <Reason text={reason} />
              ) : (
                activity
              )}
            </p>
          </WordRow>
        ))}
      </ul>
    </Card>
  );
}
