import { isDeepStrictEqual } from "node:util";
import type { GateSight } from "../../core/gate.ts";
import { describeGate } from "../../core/gate.ts";
import { sightOf } from "../../forges/gates.ts";
import { holdsCommit } from "../../git/history.ts";
import { clearGate, gates, watchedGates } from "../../store/gates.ts";
import { bases, nudgePlan } from "../../store/plans.ts";
import type { Controller } from "../controller.ts";
import type { ForgeSite } from "./site.ts";
import { freshTip } from "./site.ts";

/** Opens each gate whose merged commit is in the base. */
export async function watchGates(controller: Controller, site: ForgeSite): Promise<void> {
  const { store } = controller;
  const { base, forge, link, mirror } = site;
  let tip: string | undefined;
  const isInBase = async (commit: string): Promise<boolean> => {
    tip ??= await freshTip(controller, site);
    return holdsCommit(mirror, tip, commit);
  };
  const sights = new Map<string, GateSight>();
  for (const { id, key, gate } of watchedGates(store, base)) {
    if (!("ref" in gate)) continue;
    const seen = sights.get(key) ?? (await sightOf(forge, gate.ref, isInBase));
    sights.set(key, seen);
    store.write(() => {
      const now = gates.find(store, id);
      if (now?.state !== "open" || isDeepStrictEqual(seen, now.seen)) return;
      gates.update(store, id, { seen });
      if (seen.state !== "in-base") return;
      bases.update(store, base.id, { commit: tip });
      clearGate(store, now, "proved", `its gate is open: ${describeGate(gate, seen, link.repo, base.name)}`);
      nudgePlan(store, base.plan);
    });
  }
}
