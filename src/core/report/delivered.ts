import { describeVerdict } from "../ci.ts";
import { explainDelivery } from "../explain.ts";
import { inOrderOfNeeds } from "../graph.ts";
import type { Changes } from "../task.ts";
import { plural } from "../text.ts";
import type { Facts, PlanFacts, Standing, Verified } from "./facts.ts";
import { tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { sentence, taskFinding } from "./finding.ts";
import { landingFinding } from "./landing.ts";

function describeSize(changes: Changes | null): string {
  if (!changes) return "Its size is unknown";
  const { total, lines } = changes;
  return `${plural(total, "file")}${lines ? `, +${lines.added} -${lines.removed}` : ""}`;
}

function describeEvidence(verified: Verified | undefined): string {
  if (!verified) return "its evidence is unknown";
  const { verdict, checks, reviewer } = verified;
  if (verdict === "accepted") return "accepted by you";
  return `${verdict === "verified" ? `verified by ${plural(checks, "check")}` : "unchecked"}${reviewer ? `, approved by ${reviewer}` : ""}`;
}

function describePlace({ task, delivery }: Standing, { pulls }: Facts): string {
  if (!delivery?.url) return `On ${task.branch}.`;
  const pull = pulls.get(delivery.id);
  const { verdict } = delivery.ci;
  if (pull && "state" in pull && pull.state !== "open")
    return `The forge says that it is ${pull.state}: ${delivery.url}`;
  return `On the forge, ${verdict ? describeVerdict(verdict, delivery.target ?? "") : "its checks are unknown"}: ${delivery.url}`;
}

function deliveredTask(standing: Standing, facts: Facts): Finding[] {
  const { task, of, base, delivery, verified } = standing;
  if (task.clash) return [];
  const { reason, fix } = explainDelivery({
    task,
    plan: of.plan,
    verdict: null,
    baseName: base.name,
    forge: { delivery },
  });
  const landing = landingFinding(standing, facts);
  // What a person must mend first is why it is not landing.
  if (landing && !fix) return [landing];
  if (reason && fix) {
    const evidence = `${sentence(reason)}${delivery?.url ? ` ${delivery.url}` : ""}`;
    return [
      taskFinding("delivery", standing, { evidence, fix }),
      ...(landing?.kind === "landing-queued" ? [landing] : []),
    ];
  }
  const doubt = task.landingDoubt && reason ? ` ${sentence(reason)}` : "";
  return [
    taskFinding("delivered", standing, {
      evidence: `${describeSize(task.changes)}; ${describeEvidence(verified)}.${doubt} ${describePlace(standing, facts)}`,
      meaning: `${task.head} ${delivery?.number} ${delivery?.ci.verdict?.kind}`,
      waiting: "It is yours to review, and to land.",
      offers: [`towline task diff ${task.id}`, `towline land ${task.id}`],
    }),
  ];
}

export function deliveredTasks(of: PlanFacts, facts: Facts): Finding[] {
  const inLandingOrder = inOrderOfNeeds(
    tasksIn(of, "delivered"),
    ({ task }) => task.id,
    ({ needs }) => needs,
  );
  return inLandingOrder.flatMap((standing) => deliveredTask(standing, facts));
}
