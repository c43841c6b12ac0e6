import { templateValues } from "../../core/branch-name.ts";
import type { Delivery } from "../../core/delivery.ts";
import { isFork } from "../../core/delivery.ts";
import type { BodyFacts, Described, Neighbour } from "../../core/pull-request-text.ts";
import { pullRequestTitle } from "../../core/pull-request-text.ts";
import { redact } from "../../core/secrets.ts";
import type { Task } from "../../core/task.ts";
import { isClosed } from "../../core/task.ts";
import { closingSummary } from "../../store/attempts.ts";
import { deliveryOf, isWhole, tasksIn, wholeValues } from "../../store/deliveries.ts";
import { currentEvidence } from "../../store/evidence.ts";
import type { Store } from "../../store/store.ts";
import { ancestorsOf, dependentsOf, inLandingOrder, tasks } from "../../store/tasks.ts";
import type { Controller } from "../controller.ts";
import type { ForgeSite } from "./site.ts";

export function describeTask({ store, environments }: Controller, task: Task): Described {
  const secrets = environments.secretsFor(task);
  const described = { task, evidence: currentEvidence(store, task), summary: closingSummary(store, task) };
  // A pull request may be public, and a check's command or an agent's words may hold a secret.
  return JSON.parse(JSON.stringify(described), (_key, value: unknown) =>
    typeof value === "string" ? redact(value, secrets) : value,
  );
}

export function titleFor(store: Store, delivery: Delivery): string {
  const { plan, shortId, issue, spec } = tasks.get(store, delivery.task);
  const values = isWhole(delivery)
    ? wholeValues(store, plan)
    : templateValues(plan, shortId, spec.contract.title, issue);
  return pullRequestTitle(spec.settings.prTitle, values);
}

export function bodyFactsFor(
  controller: Controller,
  { link, base }: ForgeSite,
  delivery: Delivery,
  isOnJoin: boolean,
): BodyFacts {
  const { store } = controller;
  const neighbours = (some: Task[]): Neighbour[] =>
    inLandingOrder(store, isWhole(delivery) ? [] : some.filter((task) => task.base === base.id)).map((task) => ({
      title: task.spec.contract.title,
      number: deliveryOf(store, task)?.number ?? null,
      landed: task.landed !== null,
    }));
  const below = neighbours(ancestorsOf(store, delivery.task));
  const above = neighbours(dependentsOf(store, delivery.task).filter(({ status }) => !isClosed(status)));
  const standing = below.every(({ landed }) => landed) ? "base" : isFork(link) ? "fork" : isOnJoin ? "join" : "parent";
  const described = tasksIn(store, delivery).map((task) => describeTask(controller, task));
  return { repo: link.repo, base: base.name, tasks: described, below, above, standing };
}
