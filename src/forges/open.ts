import type { ForgeAddress } from "../core/forge.ts";
import type { Forge } from "./forge.ts";
import { giteaForge } from "./gitea/gitea.ts";
import { githubForge } from "./github/github.ts";
import { type Clock, RateLimits, systemClock } from "./rate-limit.ts";
import { Transport } from "./transport.ts";

/** GitHub asks for a second between writes. */
const WRITE_SPACING = { github: 1000, gitea: 0 };

/** Keep the result: it holds the ETags and what is known of the rate limits. `signal` takes the place of each request's own timeout. */
export function openForge(
  address: ForgeAddress,
  token: string | null,
  clock: Clock = systemClock,
  signal?: AbortSignal,
): Forge {
  const transport = new Transport(address.url, token, new RateLimits(clock, WRITE_SPACING[address.kind]), signal);
  return (address.kind === "github" ? githubForge : giteaForge)(address, transport, clock);
}
