import { unslotted } from "../../core/decide.ts";
import type { Launch } from "../../core/launch.ts";
import { stepAfter } from "../../core/replica.ts";
import { replicaNumberOf } from "../../core/replica-id.ts";
import { buildPickPacket, PICK_SCHEMA, readPick } from "../../core/replica-packet.ts";
import { redact } from "../../core/secrets.ts";
import type { Task } from "../../core/task.ts";
import { readDiff } from "../../git/history.ts";
import { launchesOf } from "../../store/launches.ts";
import { saidTo } from "../../store/messages.ts";
import { plans } from "../../store/plans.ts";
import { candidateOf, openReplicasOf } from "../../store/replicas.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import { type Controller, siteOf } from "../controller.ts";
import { closeLaunch, launchHost, unchanged } from "../launching.ts";
import { rulesOf } from "../rules.ts";
import { retireIfTroubled } from "../verify/results.ts";
import { beginReview, endReview, retryReview } from "../verify/reviewer-turn.ts";
import { takeReplica } from "./choose.ts";

/** For all the replicas together. */
const LARGEST_DIFFS = 160_000;

/** The replicas to pick among, if that is what is due. */
function candidatesOf(store: Store, task: Task): Task[] {
  const step = stepAfter(task.spec.settings, openReplicasOf(store, task));
  return step.kind === "pick" ? step.passed : [];
}

const numbersOf = (replicas: readonly Task[]): number[] => replicas.map(({ id }) => replicaNumberOf(id));

/** Has a reviewer pick among the replicas of a task that has been given a slot. */
export async function startPick(controller: Controller, task: Task, machine: string): Promise<void> {
  const { store, environments } = controller;
  const site = siteOf(controller, task.base);
  const seen = candidatesOf(store, task).map((replica) => candidateOf(store, replica));
  const limit = Math.floor(LARGEST_DIFFS / seen.length);
  const [rules, candidates] = await Promise.all([
    rulesOf(site),
    Promise.all(
      seen.map(async (each) => ({
        ...each,
        diff: await readDiff(site.mirror, each.parent, each.head, { stat: false, limit }),
      })),
    ),
  ]);
  await launchHost(controller, () => {
    const now = unchanged(store, task);
    if (!now) return undefined;
    const plan = plans.get(store, now.plan);
    if (plan.status !== "active" || now.held) return void moveTask(store, now, unslotted(now));
    const { contract, settings } = now.spec;
    const step = stepAfter(settings, openReplicasOf(store, now));
    if (step.kind !== "pick" || step.passed.map(({ head }) => head).join() !== seen.map(({ head }) => head).join())
      return undefined;
    const answer = launchesOf(store, now.id).at(-1)?.progress.answer;
    const last = answer && readPick(answer.value, numbersOf(step.passed));
    const packet = buildPickPacket({
      taskId: now.id,
      number: now.attempts + 1,
      contract,
      brief: plan.brief,
      rules,
      candidates,
      malformed: last && "problem" in last ? last.problem : null,
      said: saidTo(store, now.id),
    });
    return beginReview(controller, now, machine, {
      agent: step.picker,
      packet: redact(packet, environments.secretsFor(now)),
      // To a host, any turn that only reads and answers through a schema is a seat's.
      work: (turn) => ({ kind: "seat", commit: now.parent ?? "", turn, schema: PICK_SCHEMA, steers: false }),
    });
  });
}

export function concludePick({ store }: Controller, launch: Launch): void {
  retireIfTroubled(store, launch);
  closeLaunch(store, launch, (task) => {
    const { attempt, turn } = endReview(store, launch);
    const candidates = candidatesOf(store, task);
    if (candidates.length === 0) return;
    const { answer } = launch.progress;
    const picked = answer && readPick(answer.value, numbersOf(candidates));
    if (!picked || "problem" in picked) return retryReview(store, task, turn, launch, picked?.problem);
    const replica = candidates.find(({ id }) => replicaNumberOf(id) === picked.replica);
    if (replica) takeReplica(store, task, replica, { by: attempt.agent.name, reason: picked.reason });
  });
}
