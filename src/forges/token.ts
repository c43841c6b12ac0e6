import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { ForgeAddress } from "../core/forge.ts";

type Variables = Record<string, string | undefined>;

const GH_TIMEOUT = 10_000;

/** Chooses as `gh` does, so a token for github.com never goes to an Enterprise server. */
export async function findToken({ kind, url }: ForgeAddress, env: Variables): Promise<string | null> {
  const first = (...names: string[]): string | null => names.map((name) => env[name]?.trim()).find(Boolean) ?? null;
  if (kind === "gitea") return first("GITEA_TOKEN", "FORGEJO_TOKEN");
  const { host } = new URL(url);
  if (/^api\.(github|.+\.ghe)\.com$/.test(host))
    return first("GH_TOKEN", "GITHUB_TOKEN") ?? askGh(host.slice("api.".length), env);
  return first("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN") ?? askGh(host, env);
}

async function askGh(host: string, env: Variables): Promise<string | null> {
  try {
    const args = ["auth", "token", "--hostname", host];
    const { stdout } = await promisify(execFile)("gh", args, { env, timeout: GH_TIMEOUT });
    return stdout.trim() || null;
  } catch {
    // Not installed, or not logged in. Public issues can still be read.
    return null;
  }
}
