import type { ForgeLink } from "../../core/delivery.ts";
import { publishes, tokenAdvice } from "../../core/delivery.ts";
import { ForgeError } from "../../core/forge-error.ts";
import type { Forge } from "../../forges/forge.ts";
import { keep } from "../../git/merge.ts";
import { fetchedRef, Remote } from "../../git/remote.ts";
import { recordEvent } from "../../store/events.ts";
import { effect } from "../../system/effect.ts";
import type { Controller, Site } from "../controller.ts";
import { fetchBaseTip, siteOf } from "../controller.ts";

/** A base with its forge. Whoever has one has the base's turn. */
export interface ForgeSite extends Site {
  link: ForgeLink;
  forge: Forge;
  hasToken: boolean;
  /** The repository that has the base, and the one that gets the branches. */
  upstream(): Promise<Remote>;
  own(): Promise<Remote>;
}

export function onForge<Result>(
  controller: Controller,
  baseId: number,
  work: (site: ForgeSite) => Promise<Result>,
): Promise<Result> {
  const { forges } = controller;
  return forges.inTurn(baseId, async () => {
    const site = siteOf(controller, baseId);
    const { base, repository, project } = site;
    const link = base.forge;
    if (!link) throw new Error(`${base.name} has no forge`);
    const { forge, token } = await forges.open(base, link);
    const remote = (name: string, pushes: boolean): Promise<Remote> =>
      Remote.of(repository, project.root, { name, pushes, api: link.url, token });
    const [upstream, own] = [() => remote(link.remote, false), () => remote(link.push.remote, true)];
    return work({ ...site, link, forge, hasToken: token !== null, upstream, own });
  });
}

export function requireToken({ hasToken, link }: ForgeSite): void {
  if (!hasToken)
    throw new ForgeError("credentials", `the controller holds no token for ${link.repo}; ${tokenAdvice(link)}`);
}

/** Brings the forge's base into the user's repository, under a ref of Towline's own. */
export async function fetchBase({ maintenance }: Controller, site: ForgeSite): Promise<void> {
  const { base, link, project, repository } = site;
  const remote = await site.upstream();
  const tip = await remote.tip(repository, base.name);
  if (!tip) throw new ForgeError("not-found", `${link.repo} has no branch ${base.name}.`);
  await remote.fetch(repository, tip);
  await maintenance.run(project, () =>
    effect("restack.fetch-base", () => repository.text(["update-ref", fetchedRef(link, base.name), tip])),
  );
}

/** Where the base is now, with that commit in the mirror. */
export async function freshTip(controller: Controller, site: ForgeSite): Promise<string> {
  if (publishes(site.base)) await fetchBase(controller, site);
  return (await fetchBaseTip(controller, site))?.commit ?? site.base.commit;
}

/** Brings a commit from the forge into the mirror. */
export async function fetchCommit(site: ForgeSite, commit: string): Promise<void> {
  await (await site.own()).fetch(site.mirror, commit);
  await keep(site.mirror, commit);
}

/** Lets a failure of the forge pass with a warning, for work that can go on without it. */
export function warnOfFailure(
  { store }: Controller,
  plan: string,
  task: string | null,
  what: string,
): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof ForgeError)) throw error;
    recordEvent(store, { plan, task, kind: "warning", text: `${what}: ${error.message}` });
  };
}
