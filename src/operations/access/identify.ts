import { TowlineError } from "../../core/errors.ts";
import type { Identity, OperatorMark } from "../../core/identity.ts";
import { AS_USER, CLAIMS, LAUNCH_HOME, OPERATOR, USER } from "../../core/identity.ts";
import type { Launch } from "../../core/launch.ts";
import { ownerIdOf } from "../../core/replica-id.ts";
import { isSeat } from "../../core/seat.ts";
import { listOf } from "../../core/text.ts";
import { attempts } from "../../store/attempts.ts";
import { launches } from "../../store/launches.ts";
import { findProject, registerProject } from "../../store/projects.ts";
import { seats } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { processTable } from "../../system/process-table.ts";
import { isAlive, LAUNCH_MARKER } from "../../system/process-tree.ts";
import type { Context } from "../context.ts";

function incomplete(why: string, names: readonly string[]): TowlineError {
  const message = `This caller's identity is incomplete: ${why}. An agent must keep the variables that it was started with. If you are the user, unset them.`;
  return new TowlineError("bad_identity", message, `unset ${names.join(" ")}`);
}

/** It gives no fix, since all that such a caller should do is end. */
function superseded(what: string): TowlineError {
  return new TowlineError("bad_identity", `This caller's identity is superseded: ${what}. Stop here.`);
}

/** What Towline gave the launch. A job has no attempt of its own. */
function variablesOf(store: Store, { plan, task, attempt: id }: Launch): Record<string, string> {
  const attempt = attempts.find(store, id);
  return {
    TOWLINE_PLAN: plan,
    TOWLINE_TASK: ownerIdOf(tasks.find(store, task)?.shortId ?? ""),
    ...(attempt && { TOWLINE_ATTEMPT: String(attempt.number), TOWLINE_ATTEMPT_KIND: attempt.kind }),
  };
}

function ofLaunch(store: Store, variables: NodeJS.ProcessEnv): Identity {
  const given = CLAIMS.filter((name) => variables[name]);
  const [id] = variables[LAUNCH_MARKER]?.split(".") ?? [];
  if (!id) throw incomplete(`it has ${listOf(given)}, and no ${LAUNCH_MARKER}`, given);
  const launch = launches.find(store, id);
  if (!launch) throw incomplete(`${LAUNCH_MARKER} names no launch of this home`, given);
  const task = tasks.find(store, launch.task);
  if (!task) throw new TowlineError("forbidden", `A job of ${launch.plan} that belongs to no task may call nothing.`);
  const expected = variablesOf(store, launch);
  const wrong = Object.keys(expected).filter((name) => variables[name] !== expected[name]);
  if (wrong.length > 0) throw incomplete(`its launch was given another ${listOf(wrong)}`, given);
  if (!launch.open || launch.generation !== task.generation) throw superseded(`its attempt at ${task.id} is over`);

  const kind = expected.TOWLINE_ATTEMPT_KIND;
  if (!isSeat(task.plan)) {
    const attempt = Number(expected.TOWLINE_ATTEMPT ?? task.attempts);
    return { role: kind === "review" ? "reviewer" : "worker", task: task.id, attempt };
  }
  const { id: seat, plan, project } = seats.get(store, task.plan);
  const onlyReads = kind !== "steer";
  return plan === null
    ? { role: "operator", projects: [project], seat, process: null, onlyReads }
    : { role: "lead", plan, seat, onlyReads };
}

function readMark(text: string): OperatorMark {
  try {
    const { home, process, projects }: OperatorMark = JSON.parse(text);
    const texts = [
      home,
      process.boot,
      process.start,
      ...projects.flatMap((each) => [each.name, each.root, each.gitDir]),
    ];
    if (Number.isInteger(process.pid) && projects.length > 0 && texts.every((each) => typeof each === "string"))
      return { home, process, projects };
  } catch {
    // Text that is no JSON, or has another shape, gets the same answer.
  }
  throw incomplete(`${OPERATOR} is not as \`towline operator\` sets it`, [OPERATOR]);
}

function ofOperator(context: Context, { process, projects }: OperatorMark, registers: boolean): Identity {
  if (process.boot !== processTable.bootId() || !isAlive(process))
    throw superseded(`the operator's process, ${process.pid}, has ended`);
  const ids = projects.flatMap((project) => {
    const known = findProject(context.store, project.gitDir);
    if (known || !registers) return known?.id ?? [];
    const store = context.createStore();
    return store.write(() => registerProject(store, project).id);
  });
  return { role: "operator", projects: ids, seat: null, process };
}

/** Who the caller's variables say that it is. With `registers`, an operator's projects become known to the home. */
export function identify(context: Context, { registers }: { registers: boolean }): Identity {
  const { variables, home } = context;
  const isOfThisHome = (variables[LAUNCH_HOME] ?? home.root) === home.root;
  if (CLAIMS.some((name) => variables[name]) && isOfThisHome && variables.TOWLINE_ROLE !== AS_USER.TOWLINE_ROLE) {
    const { store } = context;
    return store.read(() => ofLaunch(store, variables));
  }
  const mark = variables[OPERATOR] ? readMark(variables[OPERATOR]) : undefined;
  return mark?.home === home.root ? ofOperator(context, mark, registers) : USER;
}
