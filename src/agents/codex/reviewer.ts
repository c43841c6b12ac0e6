import * as z from "zod/mini";
import { known, maybe } from "../lenient.ts";
import type { Rpc } from "./rpc.ts";

const servers = z.object({ config: z.object({ mcp_servers: maybe(z.record(z.string(), z.unknown())) }) });
const skills = z.object({ data: known(z.object({ skills: known(z.object({ path: z.string() })) })) });

export interface ReviewerSettings {
  approvalPolicy: "never";
  sandbox: "read-only";
  config: object;
}

/** A thread that cannot write, and that the files in its folder neither configure nor instruct. */
export async function reviewerSettings(
  rpc: Rpc,
  worktree: string,
  own: Record<string, object>,
): Promise<ReviewerSettings> {
  const { mcp_servers = {} } = (await rpc.request("config/read", {}, servers)).config;
  const found = (await rpc.request("skills/list", { cwds: [worktree] }, skills)).data.flatMap(({ skills }) => skills);
  const config = {
    // Even if the user trusts the folder, its `.codex` is not read.
    projects: { [worktree]: { trust_level: "untrusted" } },
    project_doc_max_bytes: 0,
    // Skills load in any folder, and a `$name` in the diff would call one up.
    "skills.config": found.map(({ path }) => ({ path, enabled: false })),
    // These act outside the sandbox.
    mcp_servers: { ...Object.fromEntries(Object.keys(mcp_servers).map((name) => [name, { enabled: false }])), ...own },
    "features.apps": false,
    "features.plugins": false,
    web_search: "disabled",
  };
  return { approvalPolicy: "never", sandbox: "read-only", config };
}
