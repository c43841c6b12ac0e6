import * as z from "zod/mini";
import { ForgeError } from "../../core/forge-error.ts";
import type { Forge } from "../forge.ts";
import type { Clock } from "../rate-limit.ts";
import type { Rest } from "../rest.ts";
import { text } from "../shapes.ts";

const LONGEST_RECHECK = 120_000;

/** Gitea says "try again later" of a conflict too, so it is believed only for a while for one head and base. */
export function merger(rest: Rest, path: string, clock: Clock): Forge["merge"] {
  const firstTold = new Map<string, number>();
  return async (number, head, method) => {
    try {
      await rest.write("POST", `${path}/pulls/${number}/merge`, { Do: method, head_commit_id: head }, z.unknown());
    } catch (error) {
      if (!(error instanceof ForgeError && error.kind === "refused" && /try again later/i.test(error.message)))
        throw error;
      const { base } = await rest.get(`${path}/pulls/${number}`, z.object({ base: z.object({ sha: text }) }));
      const key = `${number} ${head} ${base.sha}`;
      const since = firstTold.get(key) ?? clock.now();
      firstTold.set(key, since);
      if (clock.now() - since < LONGEST_RECHECK) throw new ForgeError("outage", error.message);
      throw new ForgeError("refused", `Gitea still cannot merge #${number}. It probably conflicts with its base.`);
    }
  };
}
