import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { OutsideLink } from "./outside-link.tsx";

/** Parsing some texts takes time that grows with the square of their length. */
const LONGEST = 40_000;

/** The page's own headings give its outline. */
const heading: Components["h1"] = ({ children }) => <p className="heading">{children}</p>;

const COMPONENTS: Components = {
  a: ({ href, children }) => <OutsideLink url={href}>{children}</OutsideLink>,
  img: ({ src, alt }) => <OutsideLink url={src}>[image{alt ? `: ${alt}` : ""}]</OutsideLink>,
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
  h1: heading,
  h2: heading,
  h3: heading,
  h4: heading,
  h5: heading,
  h6: heading,
};

export default function Rendered({ text }: { text: string }): ReactNode {
  if (text.length > LONGEST) return <p className="prewrap">{text}</p>;
  return (
    <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
}
