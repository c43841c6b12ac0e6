import type { ReactNode } from "react";

/** A URL from a forge or an agent. Anything but a web address stays text. */
export function OutsideLink({ url, children }: { url: string | null | undefined; children: ReactNode }): ReactNode {
  if (!url || !/^https?:\/\//i.test(url)) return <span>{children}</span>;
  return (
    <a href={url} title={url} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}
