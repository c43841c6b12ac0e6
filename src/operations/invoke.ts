import { recordTiming } from "../store/timings.ts";
import { Context, type Surface } from "./context.ts";
import type { Operation } from "./operation.ts";

export interface Caller {
  cwd: string;
  variables: NodeJS.ProcessEnv;
  surface: Surface;
}

/** Runs an operation for a surface, and notes how long it took. */
export async function invoke(
  name: string,
  operation: Operation,
  input: Record<string, unknown>,
  { cwd, variables, surface }: Caller,
): Promise<unknown> {
  const context = new Context(cwd, variables, surface);
  const start = performance.now();
  try {
    return await operation.run(input, context);
  } finally {
    context.close();
    recordTiming(context.home, {
      at: Date.now(),
      operation: name,
      duration: Math.max(0, performance.now() - start - context.waited),
    });
  }
}
