import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Environment } from "../../core/plan.ts";
import { commitsAmong, markCarried, readBundle, writeBundle } from "../../git/bundle.ts";
import { renderConfig } from "../../git/carried-config.ts";
import { Git } from "../../git/git.ts";
import { INCLUDE_LIST } from "../../git/included.ts";
import { baseRef, CARRIED_CONFIG, CARRIED_TAGS, initRepository, writeShallow } from "../../git/mirror.ts";
import type { ProjectSetup } from "../../git/portable.ts";
import type { WorktreeSpec } from "../../git/worktree.ts";
import { readIfPresent, replaceFile, withScratchFile } from "../../system/files.ts";
import { type Home, isInside } from "../../system/home.ts";
import { Turns } from "../../system/turns.ts";
import type { LocalMachine } from "../local.ts";
import type { Link } from "../nats/link.ts";
import type { Answer, Place, RequestOf } from "../nats/wire.ts";

/** In a mirror: the commits that its controller has sent last, which the next bundles start from. */
const RECENT = "recent";
const MOST_RECENT = 40;

/** What a joined machine keeps of one home's projects: a mirror of each, and a stand-in for the user's checkout. */
export class Depot {
  private readonly turns = new Turns();

  constructor(
    private readonly root: string,
    private readonly machine: { name: string; home: Home; local: LocalMachine; environment: Environment; link(): Link },
  ) {}

  specOf({ project, path, token, base }: Place, setup = ""): WorktreeSpec {
    if (!isInside(this.root, resolve(path)))
      throw new Error(`${path} is outside ${this.root}, so the machine's home has moved`);
    const checkout = this.checkoutOf(project, setup);
    return {
      path,
      token,
      base,
      mirror: this.mirrorOf(project).cwd,
      source: { checkout, gitDir: join(checkout, ".git") },
    };
  }

  offer({ project, setup, commits }: RequestOf<"offer">): Promise<Answer<"offer">> {
    return this.turns.take(project, async () => {
      const mirror = this.mirrorOf(project);
      const checkout = this.checkoutOf(project, setup);
      const present = existsSync(mirror.cwd) ? await commitsAmong(mirror, commits) : [];
      const lacksSetup = !existsSync(checkout) || !existsSync(mirror.cwd);
      // It is swept away once it has not been used for a while.
      if (!lacksSetup) utimesSync(checkout, new Date(), new Date());
      const lacks = commits.filter((commit) => !present.includes(commit));
      return { lacks, lacksSetup, has: [...new Set([...present, ...this.recent(mirror)])] };
    });
  }

  receive({ project, setup: hash, commits, objects }: RequestOf<"receive">): Promise<null> {
    return this.turns.take(project, async () => {
      const mirror = this.mirrorOf(project);
      const [first = ""] = commits;
      if (!existsSync(mirror.cwd))
        await this.create(mirror.cwd, first, ["--bare"], (draft) =>
          appendFileSync(join(draft, "config"), renderConfig([["include.path", CARRIED_CONFIG]])),
        );
      const setup = objects.setup ? await this.fetchJson<ProjectSetup>(objects.setup) : undefined;
      if (setup) writeShallow(mirror.cwd, setup.mirror.shallow);
      if (setup) replaceFile(join(mirror.cwd, CARRIED_CONFIG), setup.mirror[CARRIED_CONFIG] ?? "");
      if (objects.bundle) await this.fetch(objects.bundle, (file) => readBundle(mirror, file));
      await markCarried(mirror, commits);
      replaceFile(
        join(mirror.cwd, RECENT),
        [...new Set([...commits, ...this.recent(mirror)])].slice(0, MOST_RECENT).join("\n"),
      );
      if (setup) replaceFile(join(mirror.cwd, CARRIED_TAGS), setup.mirror[CARRIED_TAGS] ?? "");
      if (setup) await this.create(this.checkoutOf(project, hash), first, [], (draft) => writeCheckout(draft, setup));
      return null;
    });
  }

  /** Lets a new worktree name its base's branch, as a local one does. */
  async markBase({ project, base: { commit } }: Place): Promise<void> {
    const mirror = this.mirrorOf(project);
    if (!existsSync(join(mirror.cwd, baseRef(commit))))
      await this.turns.take(project, () => mirror.text(["update-ref", baseRef(commit), commit]));
  }

  async collect({ place, ref, known }: RequestOf<"collect">): Promise<Answer<"collect">> {
    const { local, name, home } = this.machine;
    const mirror = this.mirrorOf(place.project);
    const commit = await this.turns.take(place.path, () =>
      local.collect(this.specOf(place), ref, mirror, `refs/towline/collected/${place.token}`),
    );
    if (!commit) return null;
    return withScratchFile(home.transfers, async (file) => {
      const isNew = await writeBundle(mirror, file, { commits: [commit], known });
      return { commit, bundle: isNew ? await this.machine.link().upload(name, file) : null };
    });
  }

  fetchJson<Value>(object: string): Promise<Value> {
    return this.fetch(object, async (file) => JSON.parse(readFileSync(file, "utf8")));
  }

  private mirrorOf(project: string): Git {
    return Git.atGitDir(join(this.root, "mirrors", project), this.machine.environment);
  }

  private checkoutOf(project: string, setup: string): string {
    return join(this.root, "checkouts", `${project}-${setup.slice(0, 16)}`);
  }

  private recent(mirror: Git): string[] {
    return readIfPresent(join(mirror.cwd, RECENT))?.split("\n").filter(Boolean) ?? [];
  }

  private fetch<Result>(object: string, use: (file: string) => Promise<Result>): Promise<Result> {
    return withScratchFile(this.machine.home.transfers, async (file) => {
      await this.machine.link().download(this.machine.name, object, file);
      return use(file);
    });
  }

  /** The repository appears whole, or not at all. */
  private async create(path: string, commit: string, flags: string[], fill: (draft: string) => void): Promise<void> {
    if (existsSync(path)) return;
    const draft = `${path}.new`;
    rmSync(draft, { recursive: true, force: true });
    await initRepository(draft, commit, this.machine.environment, flags);
    fill(draft);
    renameSync(draft, path);
  }
}

/** All its files are ignored and included, so worktrees take them as they would from the user's checkout. */
function writeCheckout(folder: string, { files }: ProjectSetup): void {
  for (const [name, { base64, mode }] of Object.entries(files)) {
    const path = resolve(folder, name);
    if (!isInside(folder, path)) throw new Error(`${name} is no path in a checkout`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, base64, { encoding: "base64", mode });
  }
  writeFileSync(join(folder, ".gitignore"), "*\n");
  writeFileSync(join(folder, INCLUDE_LIST), `/*\n!/.gitignore\n!/${INCLUDE_LIST}\n`);
}
