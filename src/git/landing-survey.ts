import type { Claimant, Proof } from "../core/landing.ts";
import type { Git } from "./git.ts";
import { type Claim, compareWith, holdsNoneOf, proveLanding } from "./landing-proof.ts";

/** How many of the tasks at the top of its stacks are asked whether they undid a task. */
const MOST_DESCENDANTS = 20;

type Looks = Map<string, { proof: Proof; lookedAt: string }>;

/** Looks for each task in a base that is at `tip`. They must be in landing order. */
export async function surveyLandings(git: Git, tip: string, claimants: readonly Claimant[]): Promise<Looks> {
  const found: Looks = new Map();
  for (const claimant of claimants) {
    const { id, parent, head, builtOn, last } = claimant;
    const parents = Object.keys(builtOn).map((need) => found.get(need)?.proof);
    const arrivals = parents.flatMap((proof) => (proof?.state === "landed" ? proof.commit : []));
    const after = arrivals.length === parents.length ? arrivals : null;
    const claim = { tip, parent, head, after, known: last.state === "landed" ? last.commit : null };
    const lookedAt = `${tip} ${head} ${after !== null}`;
    const proof =
      lookedAt === claimant.lookedAt
        ? last
        : ((await sinceEarlierHead(git, claimant, claim)) ?? (await proveLanding(git, claim)));
    found.set(id, { lookedAt, proof });
  }
  await creditAncestors(git, claimants, found);
  return found;
}

/** Once an earlier head is in the base, a follow-up that takes something out again is only seen from there. */
async function sinceEarlierHead(git: Git, { earlier }: Claimant, claim: Claim): Promise<Proof | undefined> {
  for (const { parent, head } of claim.known ? [] : earlier) {
    if (!(await git.isAncestor(head, claim.head)) || (await git.isAncestor(head, claim.parent))) continue;
    const first = await proveLanding(git, { ...claim, parent, head });
    if (first.state !== "landed") continue;
    // What came after may be a mere restack, whose changes the base had before.
    if ((await compareWith(git, first.commit, { from: head, to: claim.head, paths: [] })) === "holds") return first;
    const rest = await proveLanding(git, { ...claim, parent: head, after: [first.commit] });
    return rest.state === "landed" ? rest : { state: "partly", head };
  }
  return undefined;
}

/** A task that has landed brought in those that it is built on, however much of their work it changed or took out. */
async function creditAncestors(git: Git, claimants: readonly Claimant[], found: Looks): Promise<void> {
  const above = new Map<string, { mark: string; proof: Proof; heads: string[] }[]>();
  for (const { id, parent, head, builtOn, last } of claimants.toReversed()) {
    const [own, children = []] = [found.get(id), above.get(id)];
    const heads = [...new Set(children.flatMap((child) => child.heads))].slice(0, MOST_DESCENDANTS);
    if (own?.proof.state === "reverted") {
      const change = { from: parent, to: head, paths: [] };
      const undone = await Promise.all(heads.map((each) => holdsNoneOf(git, each, change)));
      if (undone.includes(true)) own.proof = last.state === "landed" ? last : (children[0]?.proof ?? own.proof);
    } else if (own && own.proof.state !== "landed")
      own.proof = children.find(({ mark }) => mark === head)?.proof ?? own.proof;
    if (own?.proof.state !== "landed") continue;
    for (const [need, mark] of Object.entries(builtOn))
      above.set(need, [
        ...(above.get(need) ?? []),
        { mark, proof: own.proof, heads: heads.length > 0 ? heads : [head] },
      ]);
  }
}
