import type { ReactNode } from "react";
import { clip } from "../../../src/core/text.ts";
import { Card } from "../ui/parts.tsx";
import { Age } from "../ui/time.tsx";
import type { Shown } from "./shown.ts";

export function History({ task: { history } }: { task: Shown }): ReactNode {
  const { changes, total } = history;
  if (total === 0) return null;
  const aside = total > changes.length && (
    <span className="muted small">
      the last {changes.length} of {total}
    </span>
  );
  return (
    <Card title="History" aside={aside}>
      {changes.toReversed().map(({ at, by, command }) => (
        <div key={`${at} ${command}`}>
          <code>{clip(command, 140)}</code>
          <p className="meta">
            <span>{by}</span>
            <Age at={at} />
          </p>
        </div>
      ))}
    </Card>
  );
}
