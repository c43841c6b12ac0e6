import type { ReactNode } from "react";
import { Word } from "../ui/word.tsx";

/** An item of a list with the class `task-rows`. */
export function WordRow({ word, children }: { word: string; children: ReactNode }): ReactNode {
  return (
    <li>
      <Word word={word} />
      <div>{children}</div>
    </li>
  );
}
