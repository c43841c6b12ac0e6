import { resolve } from "node:path";
import type { OperatorMark } from "../../core/identity.ts";
import { isIdentityVariable, OPERATOR } from "../../core/identity.ts";
import type { Environment } from "../../core/plan.ts";
import { findRepository } from "../../git/repository.ts";
import { processTable } from "../../system/process-table.ts";
import { identify } from "../../system/process-tree.ts";
import type { Context } from "../context.ts";
import { type Field, list } from "../operation.ts";
import { requireRepository } from "../submit/project.ts";

export const projectsField: Field<string[] | undefined> = list(
  "The folder of a project that it may steer besides this one; give it once for each",
);

/** The folder and variables of an operator that lives as long as this process. They keep the user's forge tokens. */
export async function asOperator(
  context: Context,
  folders: readonly string[] = [],
): Promise<{ cwd: string; variables: Environment; projects: OperatorMark["projects"] }> {
  const { cwd, home } = context;
  const others = await Promise.all(folders.map((folder) => requireRepository(context, resolve(cwd, folder))));
  const here = await (others.length > 0 ? findRepository(cwd, context.environment()) : requireRepository(context, cwd));
  const all = new Map([here ?? [], others].flat().map(({ name, root, gitDir }) => [gitDir, { name, root, gitDir }]));
  const mark: OperatorMark = {
    home: home.root,
    process: { boot: processTable.bootId(), ...identify(process.pid) },
    projects: [...all.values()],
  };
  const kept = Object.entries(context.variables).flatMap(([name, value]) =>
    value === undefined || isIdentityVariable(name) ? [] : [[name, value]],
  );
  return {
    projects: mark.projects,
    cwd: here ? cwd : (others[0]?.checkout ?? cwd),
    variables: { ...Object.fromEntries(kept), TOWLINE_HOME: home.root, [OPERATOR]: JSON.stringify(mark) },
  };
}
