import * as z from "zod/mini";
import type { Invocation } from "../connection.ts";
import type { Turn } from "../driver.ts";
import { maybe } from "../lenient.ts";
import type { NativeAgent } from "../native.ts";
import { anyResponse, threadResponse } from "./messages.ts";
import { reviewerSettings } from "./reviewer.ts";
import type { Rpc } from "./rpc.ts";

/** The version is that of this driver's use of the protocol. Codex only puts it in its user agent. */
const CLIENT = { name: "towline", title: "Towline", version: "1" };

const MODES = {
  workspace: { approvalPolicy: "on-request", sandbox: "workspace-write" },
  ask: { approvalPolicy: "untrusted", sandbox: "workspace-write" },
  full: { approvalPolicy: "never", sandbox: "danger-full-access" },
} as const;

const retries = maybe(z.number());
const provider = z.object({ base_url: maybe(z.string()), request_max_retries: retries, stream_max_retries: retries });
const userConfig = z.object({
  model_provider: maybe(z.string()),
  model_providers: maybe(z.record(z.string(), maybe(provider))),
  features: maybe(z.object({ unbounded_connection_retries: maybe(z.boolean()) })),
});

export function invocationOf({ command }: NativeAgent): Invocation {
  return { product: "Codex", program: command ?? "codex", args: ["app-server"] };
}

export async function initialize(rpc: Rpc): Promise<void> {
  // Ending a turn's commands is in the experimental part of the protocol.
  await rpc.request("initialize", { clientInfo: CLIENT, capabilities: { experimentalApi: true } }, anyResponse);
  rpc.notify("initialized");
}

/** Codex's own retries would multiply with the controller's. Those that the user has set stay. */
function fewerRetries({ model_provider: id = "", model_providers, features }: z.infer<typeof userConfig>): object {
  const bounded = { "features.unbounded_connection_retries": features?.unbounded_connection_retries ?? false };
  const own = model_providers?.[id];
  // Codex refuses any setting for a provider that is built in.
  if (!own?.base_url) return bounded;
  const { request_max_retries = 0, stream_max_retries = 0 } = own;
  return { ...bounded, model_providers: { [id]: { request_max_retries, stream_max_retries } } };
}

function serversOf({ tools }: Turn<NativeAgent>): Record<string, object> {
  // Without the approval mode, each call would be a question, or fail where nothing may be asked.
  return tools
    ? {
        [tools.name]: {
          command: tools.command,
          args: tools.args,
          required: true,
          default_tools_approval_mode: "approve",
        },
      }
    : {};
}

function configOf(turn: Turn<NativeAgent>): object {
  const { permissions, network } = turn;
  return {
    "sandbox_workspace_write.network_access": network,
    ...(network || permissions === "full" ? {} : { web_search: "disabled" }),
    ...Object.fromEntries(Object.entries(serversOf(turn)).map(([name, server]) => [`mcp_servers.${name}`, server])),
  };
}

export async function openThread(rpc: Rpc, turn: Turn<NativeAgent>): Promise<z.infer<typeof threadResponse>> {
  const { agent, resume, permissions, worktree, review } = turn;
  const user = await rpc
    .request("config/read", review ? {} : { cwd: worktree }, z.object({ config: userConfig }))
    .catch(() => undefined);
  const { config, ...mode } = review
    ? await reviewerSettings(rpc, worktree, serversOf(turn))
    : { ...MODES[permissions], config: configOf(turn) };
  // A resumed thread needs these again, or it comes back read-only. There is no `cwd`, because with one Codex
  // writes a trust entry into the user's config.toml; it takes the folder that it was started in.
  const settings = {
    ...mode,
    approvalsReviewer: "user",
    config: { ...fewerRetries(user?.config ?? userConfig.parse({})), ...config },
    ...(agent.model === null ? {} : { model: agent.model }),
  };
  return resume === null
    ? rpc.request("thread/start", settings, threadResponse)
    : rpc.request("thread/resume", { ...settings, threadId: resume, excludeTurns: true }, threadResponse);
}
