import type { ReactNode } from "react";
import { Markdown } from "../ui/markdown.tsx";
import { Card, Facts } from "../ui/parts.tsx";
import { Attempts } from "./attempts.tsx";
import { Details, Needs, Usage } from "./details.tsx";
import { Criteria, Evidence } from "./evidence.tsx";
import { History } from "./history.tsx";
import { Replicas } from "./replicas.tsx";
import type { Shown } from "./shown.ts";

const codes = (texts: readonly string[]): ReactNode =>
  texts.length > 0 && (
    <span className="cluster">
      {[...new Set(texts)].map((text) => (
        <code key={text} className="task-chip">
          {text}
        </code>
      ))}
    </span>
  );

function Contract({ task: { contract } }: { task: Shown }): ReactNode {
  const { goal, title, scope, checks, smoke } = contract;
  return (
    <Card title="Contract">
      <Markdown text={goal || title} />
      <Facts
        rows={[
          ["Scope", codes(scope) || "Any file"],
          ["Checks", codes(checks) || "None"],
          ["Smoke", smoke && codes([smoke])],
        ]}
      />
    </Card>
  );
}

function WhatFailed({ task: { failure } }: { task: Shown }): ReactNode {
  // The evidence has those in full.
  if (!failure || failure.kind === "guard" || failure.kind === "review") return null;
  return (
    <Card title="What failed">
      <p>
        <code className="task-chip">{failure.command}</code> {failure.problem}
      </p>
      {failure.excerpt && <pre className="output">{failure.excerpt}</pre>}
    </Card>
  );
}

export function Summary({ task }: { task: Shown }): ReactNode {
  return (
    <div className="task-columns">
      <div className="stack">
        <WhatFailed task={task} />
        <Contract task={task} />
        <Criteria task={task} />
        <Evidence task={task} />
        <Replicas task={task} />
        <Attempts task={task} />
      </div>
      <div className="stack">
        <Usage task={task} />
        <Needs task={task} />
        <Details task={task} />
        <History task={task} />
      </div>
    </div>
  );
}
