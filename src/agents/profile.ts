import type { AgentSpec, Reach } from "../core/definition.ts";
import type { Environment } from "../core/plan.ts";

/** What a driver can do with an agent. `if-offered` is known only once the agent has started. */
export interface Capabilities {
  steer: boolean | "if-offered";
  resume: boolean | "if-offered";
  /** Whether it tells all the tokens that it uses, and their cost. */
  tokens: boolean;
  cost: boolean;
  /** Whether its provider's failures can be told apart. */
  failures: boolean;
}

/** What can be known about an agent without starting it. Sentences are printed, and never hold a credential. */
export interface Profile {
  product: string;
  /** The name or path of the program that must be installed. Null when that cannot be told. */
  program: string | null;
  installCommand: string | null;
  capabilities: Capabilities;
  /** Names the login whose limits its sessions share, such as `claude:subscription`. It changes with the credential. */
  account: string;
  /** Whole sentences. */
  billing: string;
  /** The variable whose API key would pay, although the user is logged in to a subscription. */
  overridingKey: string | null;
  /** How to mend rejected credentials, as the start of a sentence: "Run `claude auth login`". */
  loginAdvice: string;
  /** Whole sentences. */
  reach: string;
  /** Whether its commands run in a sandbox. */
  confined: boolean;
  /** The command that opens its own interface, on a session if one is given. Null when it has none. */
  interactive(session: string | null): string[] | null;
}

export type Profiler<Agent extends AgentSpec = AgentSpec> = (
  agent: Agent,
  reach: Reach,
  environment: Environment,
) => Profile;
