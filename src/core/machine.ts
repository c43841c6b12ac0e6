import type { Instant } from "./task.ts";

/** The name of the machine that the controller is on. */
export const LOCAL = "local";

/** For a machine's name and for a label. A name becomes part of NATS subjects and streams. */
export const MACHINE_WORD = /^[a-z0-9][a-z0-9_-]{0,39}$/;

/** How to reach a NATS server. The paths are absolute. */
export interface NatsAddress {
  url: string;
  creds?: string;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  /** The user insists on an address off loopback with no credentials. */
  insecure?: boolean;
}

/** The home's `nats` setting. `slots` and `labels` are the local machine's. */
export interface NatsSettings extends NatsAddress {
  slots?: number;
  labels?: string[];
}

/** What a joined machine says of itself. */
export interface MachineProfile {
  version: string;
  /** The version of the protocol between it and the controller. */
  wire: number;
  /** The folder that holds its worktrees. */
  root: string;
  slots: number;
  labels: string[];
  /** In milliseconds. */
  lease: number;
  agents: { name: string; version: string | null; account: string }[];
}

/**
 * `silent` is unknown: its lease may still hold. `lost` is proved to have stopped its writers. A `cut-off` one has been
 * behind an unreachable server for longer than a short outage.
 */
export type MachineState = "live" | "silent" | "lost" | "cut-off" | "incompatible";

/** A joined machine, as the controller last knew it. */
export interface MachineRecord {
  id: string;
  profile: MachineProfile;
  state: MachineState;
  /** When the state last changed. */
  since: Instant;
  /** As of that change. */
  heardAt: Instant;
  /** Why the server cannot be reached, while it cannot. */
  outage: string | null;
  draining: boolean;
}

/** What admission needs to know of an agent on one machine. */
export interface AgentFacts {
  isInstalled: boolean;
  account: string;
  loginAdvice: string;
  confined: boolean;
  overridingKey: string | null;
  /** A joined machine is being asked anew, and nothing is placed or refused by these until it has answered. */
  isDated?: boolean;
}

/** False once the machine has joined from another folder than the one that holds this worktree. */
export function holdsPath({ root }: Pick<MachineProfile, "root">, path: string): boolean {
  return path.startsWith(`${root}/`);
}

/** How long past its lease a machine has for ending its writers. */
export function marginOf(lease: number): number {
  return Math.max(5000, lease / 4);
}

/** How often a machine renews its lease, and says how it stands. */
export function beatOf(lease: number): number {
  return Math.min(5000, lease / 5);
}

/** Ends whatever was being asked of a machine that is lost or cut off, or that no longer has the worktree. */
export class MachineLost extends Error {
  constructor(machine: string) {
    super(`The machine ${machine} is out of reach.`);
  }
}

const SCHEMES = ["nats:", "tls:"];

/** A bare host, with or without a port, means `nats://`. */
export function parseNatsUrl(text: string): URL | undefined {
  const whole = text.includes("://") ? text : `nats://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  return url && SCHEMES.includes(url.protocol) && url.hostname && /^\/?$/.test(url.pathname + url.search + url.hash)
    ? url
    : undefined;
}

/** With no password or token in it. */
export function shownUrl(text: string): string {
  return text.replace(/(^|\/\/)[^/]*@/, "$1");
}

/** Whoever can publish on the server can run commands on every machine, so a network needs credentials. */
export function isUnguarded({ url: text, creds, tlsCert, insecure }: NatsAddress): boolean {
  const url = parseNatsUrl(text);
  const isLoopback = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/i.test(url?.hostname ?? "");
  return !isLoopback && !url?.username && !creds && !tlsCert && !insecure;
}

/** For a caller that goes on without what is out of reach. */
export function unlessLost(error: unknown): undefined {
  if (error instanceof MachineLost) return undefined;
  throw error;
}
