import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Environment } from "../core/plan.ts";
import { oneLine } from "../core/text.ts";
import { awakeTimeout } from "../system/awake.ts";

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

export interface GitOptions {
  input?: string;
  timeout?: number;
  /** Takes the output as it comes, which is then not kept. */
  consume?: (bytes: Buffer) => void;
}

const TIMEOUT = 30 * 60_000;
/** Hooks are for commits, which run as jobs. Nothing else of ours may start the user's programs or wait for a key. */
const QUIET_FLAGS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "protocol.version=2"];
const QUIET_ENV = { LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" };

export class GitError extends Error {
  constructor(
    args: readonly string[],
    readonly result: GitResult,
  ) {
    const command = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
    super(`git ${command} failed: ${oneLine(result.stderr || result.stdout || `exit code ${result.code}`, 600)}`);
  }
}

/** Runs git in one folder. */
export class Git {
  constructor(
    readonly cwd: string,
    readonly env: Environment,
  ) {}

  /** For a mirror, or the user's repository as a whole. */
  static atGitDir(gitDir: string, env: Environment): Git {
    return new Git(gitDir, { ...env, GIT_DIR: gitDir });
  }

  /** For a worktree. Should it lose its `.git`, git must not find a repository further up. */
  static atWorktree(path: string, env: Environment): Git {
    return new Git(path, { ...env, GIT_CEILING_DIRECTORIES: dirname(path) });
  }

  /** For a git that is to find its repository by itself. */
  get envWithoutGitDir(): Environment {
    const { GIT_DIR: _own, ...env } = this.env;
    return env;
  }

  with(env: Environment): Git {
    return new Git(this.cwd, { ...this.env, ...env });
  }

  /** Rejects only when git cannot be started. */
  run(args: readonly string[], { input, timeout = TIMEOUT, consume }: GitOptions = {}): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = spawn("git", [...QUIET_FLAGS, ...args], { cwd: this.cwd, env: { ...this.env, ...QUIET_ENV } });
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      const timer = awakeTimeout(timeout, () => {
        child.kill();
        resolve({ code: 124, stdout: "", stderr: "it did not finish in time" });
      });
      child.stdout.on("data", consume ?? ((bytes: Buffer) => stdout.push(bytes)));
      child.stderr.on("data", (bytes: Buffer) => stderr.push(bytes));
      child.stdin.on("error", () => {}).end(input);
      child.once("error", (error) => {
        timer.cancel();
        reject(new Error(existsSync(this.cwd) ? `git could not be started: ${error.message}` : `${this.cwd} is gone`));
      });
      child.once("close", (code) => {
        timer.cancel();
        resolve({
          code: code ?? 128,
          stdout: Buffer.concat(stdout).toString(),
          stderr: Buffer.concat(stderr).toString(),
        });
      });
    });
  }

  /** The output, less its last newline. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.run(args, options);
    if (result.code !== 0) throw new GitError(args, result);
    return result.stdout.replace(/\n$/, "");
  }

  /** For a command whose exit code 1 means "no". Any other failure is not an answer, and throws. */
  async ask(args: readonly string[], options?: GitOptions): Promise<string | undefined> {
    const result = await this.run(args, options);
    if (result.code === 1) return undefined;
    if (result.code !== 0) throw new GitError(args, result);
    return result.stdout.replace(/\n$/, "");
  }

  /** For a command that was given `-z`. */
  async records(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return splitRecords(await this.text(args, options));
  }

  async lines(args: readonly string[]): Promise<string[]> {
    return (await this.text(args)).split("\n").filter(Boolean);
  }

  commitOf(revision: string): Promise<string | undefined> {
    return this.ask(["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`]);
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return ancestor === commit || (await this.ask(["merge-base", "--is-ancestor", ancestor, commit])) !== undefined;
  }

  /** Fetches from a repository on this machine, and does nothing else that the user's settings might ask for. */
  fetch(source: string, refspecs: readonly string[]): Promise<string> {
    return this.text(fetchArguments(source, refspecs));
  }
}

export function splitRecords(text: string | undefined): string[] {
  return text?.split("\0").filter(Boolean) ?? [];
}

export function fetchArguments(source: string, refspecs: readonly string[]): string[] {
  const only = ["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-auto-gc", "--no-write-commit-graph"];
  const settings = ["-c", "protocol.file.allow=always", "-c", "core.fsync=committed"];
  return [...settings, "fetch", "--no-write-fetch-head", ...only, "--", source, ...refspecs];
}
