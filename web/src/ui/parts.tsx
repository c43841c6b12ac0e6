import { type ReactNode, useEffect, useId } from "react";
import { Link } from "wouter";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Towline`;
  }, [title]);
}

/** A named region. With `flush`, its content reaches the edges, as rows do. */
export function Card({
  title,
  aside,
  flush,
  children,
}: {
  title: ReactNode;
  aside?: ReactNode;
  flush?: boolean;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      <div className={flush ? undefined : "card-body stack"}>{children}</div>
    </section>
  );
}

/** Each tab is a URL. */
export function Tabs({
  label,
  current,
  tabs,
}: {
  label: string;
  current: string;
  tabs: { name: string; label: ReactNode; url: string }[];
}): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ name, label, url }) => (
        <Link key={name} href={url} aria-current={name === current ? "page" : undefined}>
          {label}
        </Link>
      ))}
    </nav>
  );
}

/** A row with no value is left out. */
export function Facts({
  rows,
  className = "facts",
}: {
  rows: [string, ReactNode][];
  className?: "facts" | "figures";
}): ReactNode {
  return (
    <dl className={className}>
      {rows.flatMap(([name, value]) =>
        value || value === 0 ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : (
          []
        ),
      )}
    </dl>
  );
}
