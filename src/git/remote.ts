import { resolve } from "node:path";
import type { ForgeAddress } from "../core/forge.ts";
import { ForgeError } from "../core/forge-error.ts";
import { redact } from "../core/secrets.ts";
import { hashOf } from "../system/hash.ts";
import type { GitResult } from "./git.ts";
import { fetchArguments, type Git, GitError, splitRecords } from "./git.ts";
import { usesLfs } from "./readiness.ts";

const READ_TIMEOUT = 60_000;
const TRANSFER_TIMEOUT = 20 * 60_000;
/** A transfer that has stalled is given up. */
const PATIENCE = ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"];
const DENIED =
  /Authentication failed|could not read (Username|Password)|Permission (denied|to .* denied)|error: 40[013]\b/i;
const REJECTED =
  /\[(remote )?rejected\]|not our ref|Repository not found|repository '.*' not found|does not appear to be a git/i;

/** By name: the address that each remote is fetched from, and pushed to, as written. */
export async function remotesOf(repository: Git): Promise<Map<string, { url: string; pushUrl: string }>> {
  const entries = splitRecords(await repository.ask(["config", "-z", "--get-regexp", "^remote\\..*\\.(url|pushurl)$"]));
  const remotes = new Map<string, { url: string; pushUrl: string }>();
  for (const entry of entries.sort((a, b) => Number(/\.pushurl\n/.test(a)) - Number(/\.pushurl\n/.test(b)))) {
    const [, name = "", key, url = ""] = /^remote\.(.*)\.(url|pushurl)\n(.*)$/s.exec(entry) ?? [];
    const known = remotes.get(name);
    if (!known) remotes.set(name, { url, pushUrl: url });
    else if (key === "pushurl") known.pushUrl = url;
  }
  return remotes;
}

/** Whether the address is on the forge's own site, and has no password of its own. */
function takesToken(address: string, api: string): boolean {
  const [url, root] = [URL.canParse(address) ? new URL(address) : undefined, new URL(api)];
  return url?.protocol === root.protocol && !url.password && [url.host, `api.${url.host}`].includes(root.host);
}

/** A repository on a forge, over git's own transport. Every method rejects with a `ForgeError`. */
export class Remote {
  readonly #token: string | null;

  private constructor(
    private readonly url: string,
    token: string | null,
  ) {
    this.#token = token;
  }

  /** `name` is a remote of the repository, or an address. */
  static async of(
    repository: Git,
    root: string,
    { name, pushes, api, token }: { name: string; pushes: boolean; api: string; token: string | null },
  ): Promise<Remote> {
    const found = await repository.run(["remote", "get-url", ...(pushes ? ["--push"] : []), "--", name]);
    if (found.code !== 0 && !URL.canParse(name))
      throw new ForgeError("refused", `${root} has no remote named ${name}.`);
    const written = found.code === 0 ? found.stdout.trim() : name;
    const url = written.includes(":") ? written : resolve(root, written);
    return new Remote(url, takesToken(url, api) ? token : null);
  }

  /** Undefined when there is no such branch. */
  async tip(git: Git, branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const lines = (await this.run(git, ["ls-remote", "--", this.url, ref], READ_TIMEOUT)).split("\n");
    return lines.find((line) => line.endsWith(`\t${ref}`))?.split("\t")[0];
  }

  /** Brings the objects alone, and moves no ref. */
  async fetch(git: Git, commit: string): Promise<void> {
    // A partial clone would otherwise fetch it by itself, and one that was cut short may have left the commit alone.
    const has = await git
      .with({ GIT_NO_LAZY_FETCH: "1" })
      .run(["rev-list", "--quiet", "--objects", "--missing=allow-promisor", commit, "--not", "--all"]);
    if (has.code !== 0) await this.run(git, fetchArguments(this.url, [commit]), TRANSFER_TIMEOUT);
  }

  /** With `replaces` it is forced, and only while the branch is at that commit. */
  async push(git: Git, commit: string, branch: string, replaces?: string): Promise<void> {
    // Git LFS sends its files from a hook, and Towline runs none.
    if (await usesLfs(git, commit)) await this.run(git, ["lfs", "push", this.url, commit], TRANSFER_TIMEOUT);
    await this.update(git, commit, branch, replaces);
  }

  /** A branch that someone has moved stays. */
  async remove(git: Git, branch: string, commit: string): Promise<void> {
    if ((await this.tip(git, branch)) === commit) await this.update(git, "", branch, commit);
  }

  private async update(git: Git, commit: string, branch: string, replaces: string | undefined): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const only = ["--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
    const lease = replaces ? [`--force-with-lease=${ref}:${replaces}`] : [];
    await this.run(git, ["push", ...only, ...lease, "--", this.url, `${commit}:${ref}`], TRANSFER_TIMEOUT);
  }

  /** A token may be for the API alone, so the user's own credentials get a try too. */
  private async run(git: Git, args: string[], timeout: number): Promise<string> {
    const attempt = (as: Git): Promise<GitResult> => as.run([...PATIENCE, ...args], { timeout });
    const first = await attempt(this.signedIn(git));
    const second = this.#token && first.code !== 0 && DENIED.test(first.stderr) ? await attempt(git) : undefined;
    if (first.code === 0 || second?.code === 0) return (second ?? first).stdout;
    const said = `${first.stdout.match(/^!.*/gm)?.join(" ") ?? ""} ${first.stderr}`;
    const kind = REJECTED.test(said) ? "refused" : DENIED.test(said) ? "credentials" : "outage";
    const { message } = new GitError(args, { ...first, stderr: redact(said, this.#token ? [this.#token] : []) });
    throw new ForgeError(kind, message);
  }

  /** In the environment, since arguments are public and a credential helper would store it. */
  private signedIn(git: Git): Git {
    if (!this.#token) return git;
    const at = Number(git.env.GIT_CONFIG_COUNT) || 0;
    const header = `Authorization: Basic ${Buffer.from(`x-access-token:${this.#token}`).toString("base64")}`;
    // The empty value drops a header that the repository sets.
    const entries = ["", header].flatMap((value, index) => [
      [`GIT_CONFIG_KEY_${at + index}`, `http.${this.url}.extraHeader`],
      [`GIT_CONFIG_VALUE_${at + index}`, value],
    ]);
    return git.with({ ...Object.fromEntries(entries), GIT_CONFIG_COUNT: String(at + 2) });
  }
}

/** Where the user's repository has the forge's branch, as Towline last fetched it. */
export function fetchedRef({ repo }: ForgeAddress, branch: string): string {
  return `refs/towline/fetched/${hashOf([repo, branch]).slice(0, 16)}`;
}
