import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { ForgeAddress } from "../core/forge.ts";
import { FORGES } from "../core/forge-kinds.ts";

type Variables = Record<string, string | undefined>;

const GH_TIMEOUT = 10_000;

/** A token for github.com never goes to a server that only a remote or a setting names. */
export async function findToken({ kind, url }: ForgeAddress, env: Variables): Promise<string | null> {
  const first = (...names: string[]): string | null => names.map((name) => env[name]?.trim()).find(Boolean) ?? null;
  if (kind !== "github") return first(...FORGES[kind].tokenVariables);
  const { host } = new URL(url);
  if (/^api\.(github|.+\.ghe)\.com$/.test(host))
    return first("GH_TOKEN", "GITHUB_TOKEN") ?? askGh(host.slice("api.".length), env);
  const general = isOwnHost(new URL(url), env) ? ["GH_TOKEN", "GITHUB_TOKEN"] : [];
  return first("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", ...general) ?? askGh(host, env);
}

/** This machine, or the server that the environment says its token is for, as in an Enterprise server's Actions. */
function isOwnHost({ host, hostname }: URL, env: Variables): boolean {
  if (/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) return true;
  const named = [env.GH_HOST && `https://${env.GH_HOST}`, env.GITHUB_API_URL, env.GITHUB_SERVER_URL];
  return named.some((url) => url && URL.canParse(url) && new URL(url).host === host);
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
