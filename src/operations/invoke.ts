import { CLAIMS, OPERATOR } from "../core/identity.ts";
import { recordTiming } from "../store/timings.ts";
import { onlyReads } from "./access/call.ts";
import { recordWrites } from "./access/record.ts";
import { Context, type Surface } from "./context.ts";
import type { Operation } from "./operation.ts";

export interface Caller {
  cwd: string;
  variables: NodeJS.ProcessEnv;
  surface: Surface;
}

function claimsIdentity(variables: NodeJS.ProcessEnv): boolean {
  return [...CLAIMS, OPERATOR].some((name) => variables[name]);
}

/** Runs an operation for a surface, if the caller may, and notes how long it took. */
export async function invoke(
  name: string,
  operation: Operation,
  input: Record<string, unknown>,
  { cwd, variables, surface }: Caller,
): Promise<unknown> {
  const context = new Context(cwd, variables, surface);
  const call = { name, operation, input };
  const start = performance.now();
  try {
    // The user's commands load none of this, and read nothing for it.
    if (claimsIdentity(variables)) (await import("./access/admit.ts")).admit(context, call);
    if (!onlyReads(call)) recordWrites(context, call);
    return await operation.run(input, context);
  } catch (error) {
    throw (await import("./trouble.ts")).traceFailure(context, call, error);
  } finally {
    context.close();
    recordTiming(context.home, {
      at: Date.now(),
      operation: name,
      duration: Math.max(0, performance.now() - start - context.waited),
    });
  }
}
