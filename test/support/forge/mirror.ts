import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { GIT_ENV } from "../github/hosted-repo.ts";

export type Git = (...args: string[]) => Promise<string>;

/** The rig's own clone. It reaches the forge by a way that Towline's traffic does not take. */
export class Mirror {
  /** Its branches are kept under `refs/fork/`. */
  forkUrl?: string;
  private last: Promise<unknown>;

  constructor(
    private readonly dir: string,
    private readonly url: string,
    private readonly token: string,
  ) {
    mkdirSync(dir, { recursive: true });
    this.last = this.git("init", "--template=", "--initial-branch=unused");
  }

  /** Runs `work` on a fresh copy of the forge's refs, while nothing else uses the clone. */
  use<Value>(work: (git: Git) => Promise<Value>): Promise<Value> {
    const result = this.last.then(async () => {
      const refs = ["+refs/heads/*:refs/heads/*", "+refs/pull/*:refs/pull/*"];
      await this.git("fetch", "--prune", this.url, ...refs);
      if (this.forkUrl) await this.git("fetch", "--prune", this.forkUrl, "+refs/heads/*:refs/fork/*");
      return work(this.git);
    });
    this.last = result.catch(() => {});
    return result;
  }

  async seed(checkout: string) {
    await this.last;
    await this.git("fetch", checkout, "main");
    await this.git("push", this.url, "FETCH_HEAD:refs/heads/main");
  }

  commit(branch: string, files: Record<string, string>, from?: string) {
    return this.use(async (git) => {
      const tip = await git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
      await git("checkout", "--force", "--detach", from ?? (tip || "main"));
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(this.dir, name)), { recursive: true });
        writeFileSync(join(this.dir, name), content);
      }
      await git("add", "--all");
      await git("commit", "--allow-empty", "--message", `Write ${Object.keys(files)}`);
      await git("push", this.url, `${from ? "+" : ""}HEAD:refs/heads/${branch}`);
      return git("rev-parse", "HEAD");
    });
  }

  delete(branch: string) {
    return this.use((git) => git("push", this.url, `:refs/heads/${branch}`));
  }

  idle() {
    return this.last;
  }

  private readonly git: Git = async (...args) => {
    const header = `http.extraHeader=Authorization: Basic ${btoa(`maintainer:${this.token}`)}`;
    const options = { cwd: this.dir, env: GIT_ENV };
    return (await promisify(execFile)("git", ["-c", header, "-c", "gc.auto=0", ...args], options)).stdout.trimEnd();
  };
}

export const linesOf = (text: string) => text.split("\n").filter(Boolean);
