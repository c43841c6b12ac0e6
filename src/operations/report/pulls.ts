import type { Delivery } from "../../core/delivery.ts";
import { landingSince, tokenAdvice } from "../../core/delivery.ts";
import type { PullRequestState, Unavailable } from "../../core/forge.ts";
import { ForgeError } from "../../core/forge-error.ts";
import { groupBy } from "../../core/groups.ts";
import type { Base } from "../../core/plan.ts";
import type { PlanFacts } from "../../core/report/facts.ts";
import { pullToRead } from "../../core/report/landing.ts";
import type { Instant } from "../../core/task.ts";
import { projects } from "../../store/projects.ts";
import type { Context } from "../context.ts";

type Pulls = Map<string, PullRequestState | Unavailable>;

/** A report must come even when the forge does not answer. */
const PATIENCE = 8000;
const REST = 60_000;

async function readBase(context: Context, { project, forge: link }: Base, some: readonly Delivery[]): Promise<Pulls> {
  const all = (unavailable: string): Pulls => new Map(some.map(({ id }) => [id, { unavailable }]));
  if (!link) return new Map();
  try {
    const { openLink } = await import("../forge.ts");
    const { forge, hasToken } = await openLink(
      context,
      projects.get(context.store, project),
      link,
      AbortSignal.timeout(PATIENCE),
    );
    if (!hasToken) return all(`There is no token here; ${tokenAdvice(link)}.`);
    const states = await forge.pullRequestStates(some.flatMap(({ number }) => number ?? []));
    return new Map(
      some.map(({ id, number }) => [id, states.get(number ?? 0) ?? { unavailable: "The forge did not list it." }]),
    );
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    return all(error.message);
  }
}

function pullsToRead(plans: readonly PlanFacts[]): { base: Base; delivery: Delivery }[] {
  return plans
    .flatMap(({ tasks }) => [...tasks.values()])
    .flatMap((standing) => {
      const delivery = pullToRead(standing);
      return delivery ? { base: standing.base, delivery } : [];
    });
}

/** Changes when the forge has something new to be asked. */
function keyOf(plans: readonly PlanFacts[]): string {
  return JSON.stringify(
    pullsToRead(plans).map(({ delivery }) => [delivery.id, delivery.pushed, landingSince(delivery)]),
  );
}

/** The pull requests that may be landing, in one batched read for each base. */
export function readPulls(context: Context, plans: readonly PlanFacts[]): Promise<Pulls> {
  const read = async (): Promise<Pulls> => {
    const reads = [...groupBy(pullsToRead(plans), ({ base }) => base)].map(([base, some]) =>
      readBase(
        context,
        base,
        some.map(({ delivery }) => delivery),
      ),
    );
    return new Map((await Promise.all(reads)).flatMap((pulls) => [...pulls]));
  };
  return context.surface.recall?.(`pulls ${keyOf(plans)}`, read) ?? read();
}

/** For a watch, which would otherwise ask the forge at every tool call of every worker. */
export class RestingPulls {
  dueAt: Instant = 0;
  private key = "";
  private pulls: Pulls = new Map();

  constructor(private readonly context: Context) {}

  async read(plans: readonly PlanFacts[]): Promise<Pulls> {
    const key = keyOf(plans);
    if (key === this.key && Date.now() < this.dueAt) return this.pulls;
    this.key = key;
    this.pulls = await readPulls(this.context, plans);
    this.dueAt = Date.now() + REST;
    return this.pulls;
  }
}
