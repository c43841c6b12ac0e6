import type { ReactNode } from "react";
import { describeVerdict } from "../../../src/core/ci.ts";
import type { Reported } from "../../../src/core/delivery.ts";
import { shortCommit } from "../../../src/core/text.ts";
import type { DeliveryShown } from "../../../src/operations/delivery/read.ts";
import { useRead } from "../api/queries.ts";
import { Markdown } from "../ui/markdown.tsx";
import { OutsideLink } from "../ui/outside-link.tsx";
import { Card, Facts } from "../ui/parts.tsx";
import { Loaded } from "../ui/states.tsx";
import { Age } from "../ui/time.tsx";
import type { Shown } from "./shown.ts";
import { WordRow } from "./word-row.tsx";

function ForgeReport({ reported, verdict }: { reported: Reported; verdict: DeliveryShown["checks"] }): ReactNode {
  const { state, isDraft, head, base, mergedCommit, checks, at } = reported;
  const listed = checks && "checks" in checks ? checks : undefined;
  return (
    <Card
      title="Reported by the forge"
      aside={
        <span className="muted small">
          read <Age at={at} />
        </span>
      }
      flush
    >
      <ul className="rows task-rows">
        <WordRow word={isDraft && state === "open" ? "draft" : state}>
          <code>{shortCommit(head.commit)}</code> on {head.branch} of {head.repo ?? "a deleted fork"}, into {base}
          {mergedCommit && `, merged as ${shortCommit(mergedCommit)}`}
          {checks && (
            <p className="muted small">{verdict ? describeVerdict(verdict, base) : `checks: ${checks.state}`}</p>
          )}
        </WordRow>
        {listed?.checks.map(({ name, state, url, summary, job }) => (
          <WordRow key={`${name} ${job}`} word={state}>
            <OutsideLink url={url}>{name}</OutsideLink>
            <p className="muted small">{summary}</p>
          </WordRow>
        ))}
        {listed?.absent.map((name) => (
          <WordRow key={name} word="not started">
            {name}, which is required
          </WordRow>
        ))}
      </ul>
    </Card>
  );
}

function Verified({ delivery: { verified, earlier, adoptions } }: { delivery: DeliveryShown }): ReactNode {
  return (
    <Card title="Verified by Towline" flush>
      <ul className="rows task-rows">
        {!verified && <WordRow word="pending">Nothing has been read back yet.</WordRow>}
        {[...earlier, ...(verified ? [verified] : [])]
          .toReversed()
          .map(({ number, head, target, at, voidedBy }, index) => (
            <WordRow key={`${at} ${head}`} word={voidedBy ? "void" : index === 0 ? "verified" : "earlier"}>
              #{number} at <code>{shortCommit(head)}</code>, into {target}
              <p className="meta">
                <Age at={at} />
                {voidedBy && <span>{voidedBy}</span>}
              </p>
            </WordRow>
          ))}
        {adoptions.map(({ candidate, by, at, reason, state }) => (
          <WordRow key={at} word={state}>
            {by} adopted <code>{shortCommit(candidate)}</code> <Age at={at} />: {reason}
          </WordRow>
        ))}
      </ul>
    </Card>
  );
}

function Body({ delivery }: { delivery: DeliveryShown }): ReactNode {
  const { pullRequest: pull, repo, branch, reported, checks, notes, comments } = delivery;
  const noteLinks = notes.map(({ issue, url, onBoard }) => (
    <p key={issue}>
      <OutsideLink url={url}>On {issue}</OutsideLink>
      {onBoard && ", and its status on the board"}
    </p>
  ));
  return (
    <div className="task-columns">
      <div className="stack">
        {comments.length > 0 && (
          <Card title="Review comments that no worker has had">
            {comments.flatMap(({ path, line, comments }) =>
              comments.map(({ id, author, body }) => (
                <div key={id} className="task-quote">
                  <p className="meta">
                    <strong>{author}</strong>
                    {path && <code>{line ? `${path}:${line}` : path}</code>}
                  </p>
                  <Markdown text={body} />
                </div>
              )),
            )}
          </Card>
        )}
        {reported && <ForgeReport reported={reported} verdict={checks} />}
        <Verified delivery={delivery} />
      </div>
      <Card title="Pull request">
        <Facts
          rows={[
            [
              "Number",
              pull ? (
                <OutsideLink key="pull" url={pull.url}>
                  #{pull.number}
                </OutsideLink>
              ) : (
                "None yet"
              ),
            ],
            ["Repository", repo],
            ["Branch", <code key="branch">{branch}</code>],
            ["Notes", notes.length > 0 && noteLinks],
          ]}
        />
      </Card>
    </div>
  );
}

export function Delivery({ task }: { task: Shown }): ReactNode {
  return <Loaded query={useRead("delivery show", { task: task.id })}>{(shown) => <Body delivery={shown} />}</Loaded>;
}
