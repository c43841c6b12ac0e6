import { LayoutDashboard, ListFilter, Radio, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { link } from "../api/live.ts";
import { useObserved } from "../api/observed.ts";
import { NEWEST_PLANS, useRead } from "../api/queries.ts";
import icon from "../icon.svg";
import { catalogUrl, planUrl } from "../routes.ts";
import { Badge, StatusIcon } from "../ui/status.tsx";
import { ThemeSwitch } from "./theme.tsx";

function Item({ url, below, children }: { url: string; below?: string; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  return (
    <Link
      href={url}
      aria-current={path === decodeURI(url) ? "page" : (below !== undefined && path.startsWith(below)) || undefined}
    >
      {children}
    </Link>
  );
}

export function Sidebar(): ReactNode {
  const { plans = [] } = useRead("plan list", NEWEST_PLANS).data ?? {};
  const state = useObserved(link);
  return (
    <header className="sidebar">
      <Link href="/" className="brand">
        <img src={icon} alt="" width={26} height={26} />
        <span>Towline</span>
      </Link>
      <nav aria-label="Views">
        <Item url="/">
          <LayoutDashboard aria-hidden /> Overview
        </Item>
        <Item url={catalogUrl()}>
          <ListFilter aria-hidden /> Catalog
        </Item>
      </nav>
      <nav className="sidebar-plans" aria-label="Newest plans">
        {plans.length > 0 && <p className="eyebrow">Plans</p>}
        {plans.map(({ id, status, counts }) => (
          <Item key={id} url={planUrl(id)} below={`/tasks/${id}/`}>
            <StatusIcon status={status} />
            <span className="truncate" title={id}>
              {id}
            </span>
            {counts.blocked ? <span className="count tone-bad">{counts.blocked} blocked</span> : null}
          </Item>
        ))}
      </nav>
      <div className="sidebar-foot">
        {state === "live" ? (
          <Badge tone="good" icon={Radio}>
            Live
          </Badge>
        ) : (
          <Badge icon={Unplug}>{state === "connecting" ? "Connecting" : "Offline"}</Badge>
        )}
        <ThemeSwitch />
      </div>
    </header>
  );
}
