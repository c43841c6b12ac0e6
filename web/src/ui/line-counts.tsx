import type { ReactNode } from "react";
import { grouped } from "../../../src/core/text.ts";

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <>
      <span className="toned tone-good">+{grouped(added)}</span>{" "}
      <span className="toned tone-bad">−{grouped(removed)}</span>
    </>
  );
}
