import { lazy, memo, type ReactNode, Suspense } from "react";

const Rendered = lazy(() => import("./markdown-rendered.tsx"));

/** Other people's text. Its HTML stays text, its images become links, and only web links can be followed. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <Suspense fallback={<p className="prewrap">{text}</p>}>
        <Rendered text={text} />
      </Suspense>
    </div>
  );
});
