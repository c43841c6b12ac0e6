import { TowlineError } from "../core/errors.ts";
import type { ForgeAddress } from "../core/forge.ts";
import { FORGE_KINDS, FORGES } from "../core/forge-kinds.ts";
import { isRepoName } from "./rest.ts";

const SCP_LIKE = /^(?:[^@/]+@)?([^:/]+):(?!\/\/)\/?(.+)$/;

/** Null when neither the remote nor the setting says which forge it is. A host is never asked. */
export function detectForge(remoteUrl: string | null, setting: Partial<ForgeAddress> = {}): ForgeAddress | null {
  const remote = remoteUrl === null ? null : parseRemote(remoteUrl);
  const given = setting.url === undefined ? undefined : checkedRoot(setting.url);
  const url = given ?? remote?.site;
  const kind = setting.kind ?? (url && FORGE_KINDS.find((each) => FORGES[each].recognises(url)));
  const repo = (setting.repo ?? remote?.repo)?.toLowerCase();
  if (!kind || !repo) return null;
  if (!isRepoName(repo)) throw new TowlineError("bad_settings", "forge.repo must look like owner/name.");
  const root = given ?? (remote && FORGES[kind].rootOf(remote.site));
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
