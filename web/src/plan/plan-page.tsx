import type { ReactNode } from "react";
export default function PlanPage({ id }: { id: string }): ReactNode {
  return <h1>{id}</h1>;
}
