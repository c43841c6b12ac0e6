import { TowlineError } from "../core/errors.ts";
import type { ForgeAddress } from "../core/forge.ts";
import { isRepoName } from "./rest.ts";

const GITHUB = /^((www|ssh)\.)?github\.com$/;
const SCP_LIKE = /^(?:[^@/]+@)?([^:/]+):(?!\/\/)\/?(.+)$/;

/** Null when neither the remote nor the setting says which forge it is. A host is never asked. */
export function detectForge(remoteUrl: string | null, setting: Partial<ForgeAddress> = {}): ForgeAddress | null {
  const remote = remoteUrl === null ? null : parseRemote(remoteUrl);
  const given = setting.url === undefined ? undefined : checkedRoot(setting.url);
  const kind = setting.kind ?? kindOf(given ?? remote?.site);
  const repo = (setting.repo ?? remote?.repo)?.toLowerCase();
  if (!kind || !repo) return null;
  if (!isRepoName(repo)) throw new TowlineError("bad_settings", "forge.repo must look like owner/name.");
  const root = given ?? (remote && rootOf(kind, remote.site));
  return root ? { kind, url: root.href.replace(/\/+$/, ""), repo } : null;
}

function checkedRoot(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new TowlineError("bad_settings", "forge.url must be an http or https address with no credentials in it.");
}

export function parseRemote(remoteUrl: string): { site: URL; repo: string } | null {
  const text = remoteUrl.replace(SCP_LIKE, "ssh://$1/$2");
  if (!URL.canParse(text)) return null;
  const url = new URL(text);
  const parts = url.pathname.replace(/(\.git)?\/*$/, "").split("/");
  const repo = parts.splice(-2).join("/");
  if (!url.hostname || !isRepoName(repo)) return null;
  // The port of an ssh remote says nothing about the web server's.
  const site = /^https?:$/.test(url.protocol) ? url.origin + parts.join("/") : `https://${url.hostname}`;
  return { site: new URL(`${site}/`), repo };
}

/** A name such as github.example.org is not enough: whoever owns it would be sent the token. */
function kindOf(url: URL | undefined): ForgeAddress["kind"] | undefined {
  if (!url) return undefined;
  if (GITHUB.test(url.hostname) || /^api\.github\.com$|\.ghe\.com$/.test(url.hostname)) return "github";
  if (/\/api\/v3\/?$/.test(url.pathname)) return "github";
  return /\/api\/v1\/?$/.test(url.pathname) ? "gitea" : undefined;
}

function rootOf(kind: ForgeAddress["kind"], site: URL): URL {
  if (kind === "gitea") return new URL("api/v1", site);
  if (GITHUB.test(site.hostname)) return new URL("https://api.github.com");
  return site.hostname.endsWith(".ghe.com") ? new URL(`https://api.${site.hostname}`) : new URL("api/v3", site);
}
