import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { ApiError } from "../api/client.ts";
import { Fix } from "./fix.tsx";
import { Sentence } from "./sentence.tsx";

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon aria-hidden />
      <p className="empty-title">{title}</p>
      {children}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ReactNode }): ReactNode {
  return (
    <p className="loading" role="status">
      <LoaderCircle className="spin" aria-hidden /> {children}
    </p>
  );
}

export function Failure({ error }: { error: ApiError | null }): ReactNode {
  if (!error) return null;
  return (
    <div className="notice tone-bad" role="alert">
      <CircleAlert aria-hidden />
      <div className="stack tight">
        <p className="prewrap">
          <Sentence text={error.message} />
        </p>
        {error.fix && <Fix command={error.fix} />}
      </div>
    </div>
  );
}

/** What was last read stays while the link is down, which the page's banner tells of. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data, ApiError>;
  children(data: Data): ReactNode;
}): ReactNode {
  const { data, error } = query;
  if (error && (data === undefined || error.status !== 0)) return <Failure error={error} />;
  return data === undefined ? <Loading /> : children(data);
}
