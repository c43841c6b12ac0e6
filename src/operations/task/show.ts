import { existsSync } from "node:fs";
import { judgedCriteria } from "../../core/criteria.ts";
import { describeGate } from "../../core/gate.ts";
import { warningOf } from "../../core/launch.ts";
import { offersFor } from "../../core/offers.ts";
import { projectUsage } from "../../core/projection.ts";
import { reviewerOf } from "../../core/reviewer.ts";
import { agentOf, isClosed } from "../../core/task.ts";
import { isHere } from "../../core/whereabouts.ts";
import { attemptsOf } from "../../store/attempts.ts";
import { collisionsOf } from "../../store/collisions.ts";
import { deliveryOf } from "../../store/deliveries.ts";
import { edgesFrom } from "../../store/edges.ts";
import { currentEvidence } from "../../store/evidence.ts";
import { gatesOf } from "../../store/gates.ts";
import { historyOf } from "../../store/history.ts";
import { machineOfAttempt, machineOfEvidence } from "../../store/launches.ts";
import { usageOfAttempts } from "../../store/meters.ts";
import { bases, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { replicasOf } from "../../store/replicas.ts";
import { tasks } from "../../store/tasks.ts";
import { savesOf, worktreeOf, worktreesOf } from "../../store/worktrees.ts";
import { isControllerUp } from "../../system/doorbell.ts";
import { findTask, taskField } from "../find.ts";
import { EVERYONE, operation } from "../operation.ts";
import { summariseReplica } from "../plan/replicas.ts";
import { summariseTask } from "../plan/summary.ts";
import { mailboxOf } from "./mailbox.ts";

export const show = operation({
  input: { task: taskField },
  positionals: ["task"],
  example: "towline task show tags/search",
  roles: EVERYONE,
  effect: "reads",
  async run(input, context) {
    const { store } = context;
    const { id } = await findTask(context, input.task);
    const controllerRunning = await isControllerUp(context.home);
    return store.read(() => {
      const task = tasks.get(store, id);
      const base = bases.get(store, task.base);
      const edges = edgesFrom(store, task.replicaOf ?? id);
      const cause = task.block?.cause;
      const worktree = worktreeOf(store, task);
      const isMade = worktree !== undefined && cause?.kind !== "folder-taken";
      const plan = plans.get(store, task.plan);
      const choice = task.replication?.choice;
      const evidence = currentEvidence(store, task);
      const isReviewDue = evidence
        ? evidence.verdict === "pending"
        : Boolean(reviewerOf(task)) && !isClosed(task.status);
      return {
        ...summariseTask(store, task, plan, controllerRunning),
        replicaOf: task.replicaOf,
        replicas: replicasOf(store, id).map((replica) => ({
          ...summariseReplica(replica, summariseTask(store, replica, plan, controllerRunning)),
          usage: projectUsage(usageOfAttempts(store, { plan: task.plan, task: replica.id })),
        })),
        choice: choice?.kind === "pick" ? { ...choice, agent: choice.agent.name } : (choice ?? null),
        plan: task.plan,
        project: projects.get(store, base.project).root,
        base: base.name,
        parent: task.parent,
        worktree: isMade && isHere(worktree) && existsSync(worktree.path) ? worktree.path : null,
        // Apart, since a script takes `worktree` for a path on this machine.
        joinedWorktree:
          isMade && !isHere(worktree) && !worktree.removed ? { machine: worktree.machine, path: worktree.path } : null,
        landed: task.landed,
        archived: task.archived,
        conflict: task.conflict && { kind: task.conflict.kind, files: task.conflict.files, tasks: task.conflict.tasks },
        collisions: collisionsOf(store, id).map(({ other, files, at }) => ({ task: other, files, at })),
        reviewer: reviewerOf(task)?.name ?? null,
        port: worktree?.port ?? null,
        agent: agentOf(task).name,
        usage: projectUsage(usageOfAttempts(store, { plan: task.plan, task: id })),
        held: task.held,
        offers: offersFor(task, plan),
        mailbox: mailboxOf(store, task),
        hasDelivery: !task.replicaOf && Boolean(base.forge?.pullRequests && deliveryOf(store, task)),
        issueUrl: task.issue?.url ?? null,
        gates: gatesOf(store, id).flatMap(({ gate, state, seen }) =>
          gate.kind === "question"
            ? []
            : {
                state,
                reason: describeGate(gate, seen, base.forge?.repo ?? "", base.name),
                provenance: gate.provenance,
                evidence: gate.evidence,
              },
        ),
        priority: task.priority,
        tags: task.spec.tags,
        contract: task.spec.contract,
        needs: edges
          .filter(({ kind }) => kind === "need")
          .map(({ need, status, provenance, evidence }) => ({ task: need, status, provenance, evidence })),
        order: edges.filter(({ kind }) => kind === "order").map(({ need }) => need),
        parents: edges.filter(({ parent }) => parent).map(({ need }) => need),
        changes: task.changes,
        failure: cause && "failure" in cause ? cause.failure : (task.clash?.failure ?? null),
        attempts: attemptsOf(store, id).map(
          ({ id: attempt, number, kind, epoch, agent, session, turn, head, startedAt, endedAt }) => ({
            number,
            kind,
            epoch,
            agent: agent.name,
            machine: machineOfAttempt(store, { id: attempt, task: id }),
            session,
            outcome: turn?.outcome ?? null,
            summary: turn?.outcome === "finished" && kind !== "review" ? turn.summary : null,
            head,
            startedAt,
            endedAt,
          }),
        ),
        evidence: evidence ? { ...evidence, machine: machineOfEvidence(store, evidence) } : null,
        criteria: judgedCriteria(task.spec.contract.acceptance, evidence?.review, isReviewDue),
        saves: savesOf(store, id).map(({ ref, commit, at }) => ({ ref, commit, at })),
        history: historyOf(store, task.plan, id),
        warnings: worktreesOf(store, id).flatMap(warningOf),
      };
    });
  },
});
