import type { ReactNode } from "react";
export function TaskView({ id }: { id: string; isPane?: boolean }): ReactNode {
  return <h1>{id}</h1>;
}
export default function TaskPage({ id }: { id: string }): ReactNode {
  return <TaskView id={id} />;
}
