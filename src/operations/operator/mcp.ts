import { TowlineError } from "../../core/errors.ts";
import type { Identity } from "../../core/identity.ts";
import { needsUser } from "../access/needs-user.ts";
import { count, EVERYONE, type Outcome, operation } from "../operation.ts";
import { asOperator, projectsField } from "./mark.ts";

/** In seconds. Clients give a call up after a minute. */
const PATIENCE = 45;

/** Enough to choose the tools by. Each call finds out anew who makes it. */
const AN_OPERATOR: Identity = { role: "operator", projects: [], seat: null, process: null };

export const mcp = operation({
  input: {
    project: projectsField,
    wait: count(`How many seconds a call may wait for a plan or for news (default ${PATIENCE})`, 1, 3600),
  },
  details:
    "It speaks on stdio, and offers the tools that its role may call. Started by your own agent, it is this project's operator. `towline init --agent claude` says how to add it.",
  example: "claude mcp add towline -- towline mcp",
  roles: EVERYONE,
  effect: "reads",
  async run({ project, wait = PATIENCE }, context): Promise<Outcome> {
    const { surface, identity, cwd, variables } = context;
    if (!surface.serve) throw new TowlineError("usage", "The server starts only from a command line.", "towline mcp");
    if (project && identity.role !== "user") throw needsUser(context, "An agent cannot choose its own projects.");
    const caller =
      identity.role === "user"
        ? { ...(await asOperator(context, project)), identity: AN_OPERATOR }
        : { cwd, variables, identity };
    await context.waitFor(surface.serve({ ...caller, patience: wait * 1000 }));
    return { message: "", next: null };
  },
});
