import { createElement, Fragment, type ReactNode } from "react";
import { OutsideLink } from "./outside-link.tsx";

function partOf(part: string, index: number): ReactNode {
  if (index % 2 === 0) return part;
  return part.startsWith("`") ? (
    <code className="quoted">{part.slice(1, -1)}</code>
  ) : (
    <OutsideLink url={part}>{part}</OutsideLink>
  );
}

/** One of Towline's own. It may quote outside text, so it is no Markdown: only `commands` and web addresses stand out. */
export function Sentence({ text }: { text: string }): ReactNode {
  return createElement(Fragment, null, ...text.split(/(`[^`]+`|https?:\/\/\S*[\w/])/).map(partOf));
}

/** Why something stands as it does, which the server gives as part of a sentence. A name keeps its case. */
export function Reason({ text }: { text: string }): ReactNode {
  const opening = /^(the|tasks|its?|check|setup|smoke|waits|question|another) /;
  return <Sentence text={text.replace(opening, (word) => word.charAt(0).toUpperCase() + word.slice(1))} />;
}
