import type { UseQueryResult } from "@tanstack/react-query";
import { Mail as MailIcon } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "../../../src/core/text.ts";
import type { MessageSummary } from "../../../src/operations/message.ts";
import type { ResultOf } from "../../../src/operations/table.ts";
import type { ApiError } from "../api/client.ts";
import { useChange, useRead } from "../api/queries.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Card } from "../ui/parts.tsx";
import { Empty, Failure, Loaded } from "../ui/states.tsx";
import { Age } from "../ui/time.tsx";
import { Word } from "../ui/word.tsx";
import type { Shown } from "./shown.ts";

export function useMail(task: string): UseQueryResult<ResultOf<"message list">, ApiError> {
  return useRead("message list", { task, limit: 100 });
}

function Message({ message, owner }: { message: MessageSummary; owner: string }): ReactNode {
  const { id, task, state, mode, via, sender, note, failures, failure, expiresAt } = message;
  const cancel = useChange("message cancel");
  return (
    <li>
      <Word word={state} />
      <div className="stack tight">
        <div className="cluster spread">
          <p className="meta">
            <strong>From {mode === "notice" ? "Towline" : (sender ?? "you")}</strong>
            {task !== owner && <span>to {task}</span>}
            <span>{mode}</span>
            <Age at={message.createdAt} />
            {state === "delivered" && <span>{via === "steer" ? "into a running turn" : "in a packet"}</span>}
            {state === "queued" && expiresAt && <span>expires {new Date(expiresAt).toLocaleString()}</span>}
          </p>
          {state === "queued" && (
            <button
              type="button"
              className="button"
              disabled={cancel.isPending}
              onClick={() => cancel.mutate({ message: id })}
            >
              Take back
            </button>
          )}
        </div>
        <Markdown text={message.text} />
        {note && <p className="muted small">{note}</p>}
        {failures > 0 && (
          <p className="toned tone-bad small">
            It failed to get across {plural(failures, "time")}: {failure}
          </p>
        )}
        <Failure error={cancel.error} />
      </div>
    </li>
  );
}

export function Mail({ task }: { task: Shown }): ReactNode {
  return (
    <Loaded query={useMail(task.id)}>
      {({ messages, total }) =>
        total === 0 ? (
          <Empty icon={MailIcon} title="No mail">
            Messages to this task's agent show here, with whether they have arrived.
          </Empty>
        ) : (
          <Card
            title="Mail"
            aside={
              <span className="muted small">
                {total > messages.length ? `the newest ${messages.length} of ${total}` : "newest first"}
              </span>
            }
            flush
          >
            <ul className="rows task-rows">
              {messages.toReversed().map((message) => (
                <Message key={message.id} message={message} owner={task.id} />
              ))}
            </ul>
          </Card>
        )
      }
    </Loaded>
  );
}
