import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { profileOf } from "../agents/profiles.ts";
import { lackingConsents } from "../core/consent.ts";
import { TowlineError } from "../core/errors.ts";
import type { Repository } from "../git/repository.ts";
import { type Proposal, proposeSettings, renderSettings } from "../intake/detect.ts";
import type { Context } from "./context.ts";
import { followMove } from "./moved.ts";
import { choice, flag, type Outcome, operation, text, USER_ONLY } from "./operation.ts";
import { DEFAULT_REACH, describeConsent, grantConsent, installedAgents } from "./submit/agents.ts";
import { repositoryAt, requireRepository, SETTINGS_FILE } from "./submit/project.ts";

/** Offers the proposal if the project has no settings and there is something to propose. Says whether it was written. */
export async function offerSettings({ surface }: Context, { checkout }: Repository): Promise<boolean> {
  const file = join(checkout, SETTINGS_FILE);
  const proposal = proposeSettings(checkout);
  if (existsSync(file) || proposal.sources.length === 0) return false;
  const text = renderSettings(proposal, null);
  if (!(await surface.confirm?.(`This project has no ${SETTINGS_FILE}. Write this one?`, text))) return false;
  writeFileSync(file, text, { flag: "wx" });
  return true;
}

export const init = operation({
  input: {
    yes: flag("Write the proposal, and agree to run the installed agents here, without asking"),
    dryRun: flag("Only show the proposal"),
    agent: choice("In place of settings, propose the files that make this agent the project's operator", [
      "claude",
      "codex",
    ]),
    movedFrom: text("In place of settings, tell the home that this repository was moved here from that folder"),
  },
  details: `It reads package.json, pyproject.toml, Cargo.toml, go.mod or a Makefile, and writes ${SETTINGS_FILE}. One that exists is never replaced.`,
  example: "towline init",
  roles: USER_ONLY,
  async run(
    { yes, dryRun, agent: own, movedFrom },
    context,
  ): Promise<Outcome & { written: boolean } & ((Proposal & { file: string }) | { files: string[] })> {
    const { surface } = context;
    if (movedFrom) {
      const here = await repositoryAt(context, context.cwd);
      return { ...(await followMove(context, here, movedFrom, { dryRun })), written: false, files: [] };
    }
    const repository = await requireRepository(context, context.cwd);
    if (own)
      return (await import("./operator/install.ts")).installFor(context, repository.checkout, own, { yes, dryRun });
    const environment = context.environment([repository.checkout]);
    const agents = installedAgents(environment).map((agent) => ({
      agent,
      profile: profileOf(agent, DEFAULT_REACH, environment),
    }));
    const file = join(repository.checkout, SETTINGS_FILE);
    const proposal = proposeSettings(repository.checkout);
    const text = renderSettings(proposal, null);
    const result = { ...proposal, file, written: false };
    if (dryRun) return { ...result, message: text.trimEnd(), next: "towline init" };

    const exists = existsSync(file);
    const consents = agents.map(({ agent, profile }) => describeConsent(agent, profile));
    if (!yes && !surface.confirm && (!exists || agents.length > 0)) {
      const shown = [exists ? `${file} exists, and stays as it is.` : text.trimEnd(), ...consents].join("\n\n");
      throw new TowlineError(
        "consent_needed",
        `There is no terminal to ask in. Pass --yes to agree to this:\n\n${shown}\n`,
        "towline init --yes",
        result,
      );
    }
    const agrees = async (question: string, details: string): Promise<boolean> => {
      if (yes) surface.note(`${details.trimEnd()}\n`);
      return yes || (await surface.confirm?.(question, details)) === true;
    };
    const written = !exists && (await agrees(`Write ${SETTINGS_FILE}?`, text));
    if (written) writeFileSync(file, text, { flag: "wx" });
    for (const [index, { agent, profile }] of agents.entries()) {
      if (await agrees(`Let this agent work on ${repository.name}?`, consents[index] ?? ""))
        grantConsent(context, repository, lackingConsents(agent, profile, []));
    }
    const message = written
      ? `Wrote ${file}.`
      : exists
        ? `${file} exists, and stays as it is.`
        : "No file was written.";
    return { ...result, written, message, next: "towline doctor" };
  },
});
