import type { ForgeAddress } from "../core/forge.ts";
import { FORGES, type ForgeKind } from "../core/forge-kinds.ts";
import type { Forge } from "./forge.ts";
import { giteaForge } from "./gitea/gitea.ts";
import { githubForge } from "./github/github.ts";
import { type Clock, RateLimits, systemClock } from "./rate-limit.ts";
import { Transport } from "./transport.ts";

const CLIENTS: Record<ForgeKind, (address: ForgeAddress, transport: Transport, clock: Clock) => Forge> = {
  github: githubForge,
  gitea: giteaForge,
};

/** Keep the result: it holds the ETags and what is known of the rate limits. `signal` takes the place of each request's own timeout. */
export function openForge(
  address: ForgeAddress,
  token: string | null,
  clock: Clock = systemClock,
  signal?: AbortSignal,
): Forge {
  const transport = new Transport(address.url, token, new RateLimits(clock, FORGES[address.kind].writeSpacing), signal);
  return CLIENTS[address.kind](address, transport, clock);
}
