import type { ReactNode } from "react";
import { Link } from "wouter";
import { grouped } from "../../../src/core/text.ts";
import { NEWEST_PLANS, useRead } from "../api/queries.ts";
import { planUrl, useQueryState } from "../routes.ts";
import { Card } from "../ui/parts.tsx";
import { Loaded } from "../ui/states.tsx";
import { Progress } from "../ui/status.tsx";
import { Age } from "../ui/time.tsx";

const AT_FIRST = 5;

export function Plans(): ReactNode {
  const { query, changed } = useQueryState();
  const shown = Math.max(AT_FIRST, Math.floor(Number(query.plans)) || 0);
  const list = useRead("plan list", { limit: Math.max(shown, NEWEST_PLANS.limit) }, { keepPrevious: true });
  return (
    <Card title="Plans" flush aside={list.data && <span className="count">{grouped(list.data.total)}</span>}>
      <Loaded query={list}>
        {({ plans, total }) => (
          <ul className="rows">
            {plans.slice(0, shown).map(({ id, title, status, project, createdAt, counts }) => (
              <li key={id} className="stack tight">
                <h3>
                  <Link className="name" href={planUrl(id)} data-row>
                    {title || id}
                  </Link>
                </h3>
                <p className="meta">
                  <span>
                    {project} / {id}
                  </span>
                  <span>{status}</span>
                  <Age at={createdAt} />
                </p>
                <Progress counts={counts} />
              </li>
            ))}
            {total > shown && (
              <li>
                <Link href={changed({ plans: shown + 20 })}>Show older plans</Link>
              </li>
            )}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
