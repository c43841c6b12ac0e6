import { z } from "zod";
import type { AgentSpec, Reach, TaskSettings } from "../../core/definition.ts";
import type { HostCommand, LaunchSpec } from "../../host/protocol.ts";

/** A machine and a controller work together only if they have the same. Fields may be added without raising it. */
export const WIRE_VERSION = 1;

export const COMMAND_STREAM = "TOWLINE_COMMANDS";
export const EVENT_STREAM = "TOWLINE_EVENTS";
export const LEASE_BUCKET = "towline-leases";

/** `examples/nats/server.conf` lets a machine use those with its own name. */
export const SUBJECTS = {
  /** Asks every machine to say how it stands. */
  roll: "towline.roll",
  status: (machine: string): string => `towline.status.${machine}`,
  commands: (machine: string): string => `towline.commands.${machine}`,
  events: (machine: string, home: string): string => `towline.events.${machine}.${home}`,
  inbox: (machine: string): string => `_INBOX_${machine}`,
  objects: (machine: string): string => `towline-objects-${machine}`,
};

/** The third part of a machine's own subject, which is the only proof of who sent a message. */
export function senderOfSubject(subject: string): string {
  return subject.split(".")[2] ?? "";
}

const hex = z.string().regex(/^[0-9a-f]{1,64}$/);
const commit = z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/);
const size = z.number().int().nonnegative();
const text = z.string().max(4096);
const project = z.string().regex(/^[^/\0]+\.git$/);
/** Of a launch's journal and logs, which are all that travels of its folder. */
export const SHIPPED_FILE = /^(journal\.jsonl|[\w-]+\.log)$/;
const file = z.string().regex(SHIPPED_FILE);
const sizes = z.record(file, size);
/** Towline's own data, from a sender of the same wire version that may run commands here anyway. */
const own = <Value>(): z.ZodType<Value> => z.custom<Value>((value) => typeof value === "object" && value !== null);

/** `isBinding` is false for a command that only looks. With `only`, no other machine answers. */
export const ROLL = z.object({ wire: z.number(), version: text, isBinding: z.boolean(), only: text.optional() });
export type Roll = z.infer<typeof ROLL>;

/** What every version says, so that one which does not fit can be named. */
export const GREETING = z.object({ wire: z.number(), version: text });

export const STATUS = GREETING.extend({
  root: text,
  slots: size,
  labels: z.array(text).max(100),
  lease: z.number().min(1000).max(86_400_000),
  agents: z.array(z.object({ name: text, version: text.nullable(), account: text })).max(100),
  /** New with each start of `machine join`. */
  boot: hex,
  /** New whenever its lease has lapsed. Null while it has none. */
  term: hex.nullable(),
  /** That of its lease's last renewal. */
  revision: size,
  /** By its own clock. */
  at: z.number(),
  free: size,
  isLeaving: z.boolean(),
  /** By home and launch: how much of the journal it has sent. */
  shipping: z.record(hex, z.record(hex, size)),
});
export type Status = z.infer<typeof STATUS>;

export const LEASE = z.object({ holder: hex.nullable(), lease: z.number() });

/** A worktree on a joined machine, which has its own mirror of the project. */
const place = z.object({ project, path: text, token: hex, base: z.object({ name: text, commit }) });
export type Place = z.infer<typeof place>;

export type SentSpec = Omit<LaunchSpec, "id" | "environment" | "worktree">;

/** Each may be done twice. */
export const REQUEST = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent"), agent: own<AgentSpec>(), settings: own<Reach & Pick<TaskSettings, "env">>() }),
  z.object({ type: z.literal("port"), port: size }),
  z.object({ type: z.literal("offer"), project, setup: hex, commits: z.array(commit).min(1) }),
  z.object({
    type: z.literal("receive"),
    project,
    setup: hex,
    commits: z.array(commit),
    objects: z.object({ setup: hex.optional(), bundle: hex.optional() }),
  }),
  z.object({
    type: z.literal("launch"),
    term: hex,
    setup: hex,
    id: hex,
    place,
    name: text,
    /** One that is too large for a message is an object of this name. */
    spec: own<SentSpec>().or(hex),
  }),
  z.object({ type: z.literal("collect"), place, ref: z.string().startsWith("refs/"), known: z.array(commit) }),
  z.object({ type: z.literal("discard"), place }),
]);
export type Request = z.infer<typeof REQUEST>;
export type RequestOf<Type extends Request["type"]> = Extract<Request, { type: Type }>;

export const ANSWERS = {
  agent: z.object({
    isInstalled: z.boolean(),
    account: text,
    loginAdvice: text,
    confined: z.boolean(),
    overridingKey: text.nullable(),
  }),
  port: z.boolean(),
  offer: z.object({ lacks: z.array(commit), lacksSetup: z.boolean(), has: z.array(commit) }),
  receive: z.null(),
  launch: z.null(),
  collect: z.object({ commit, bundle: hex.nullable() }).nullable(),
  discard: z.null(),
};
export type Answer<Type extends Request["type"]> = z.infer<(typeof ANSWERS)[Type]>;

const output = z.object({ stdout: z.string(), stderr: z.string(), code: z.number() });

/** From a controller to a machine. */
export const COMMAND = z.object({ home: hex }).and(
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("request"), id: hex, request: REQUEST }),
    /** Asks for a launch's files from these sizes on, in place of any earlier such wish. */
    z.object({ type: z.literal("follow"), launch: hex, sizes, commands: z.array(own<HostCommand>()) }),
    z.object({ type: z.literal("host"), launch: hex, command: own<HostCommand>() }),
    z.object({ type: z.literal("output"), id: hex, output }),
  ]),
);
export type Command = z.infer<typeof COMMAND>;
export type CommandBody = Command extends infer Each ? (Each extends Command ? Omit<Each, "home"> : never) : never;

/** From a machine to a controller. */
export const EVENT = z.discriminatedUnion("type", [
  z.object({ type: z.literal("answer"), id: hex, value: z.unknown() }),
  /** With `mayPass`, the fault was the link's, and the request may be made anew. */
  z.object({ type: z.literal("failure"), id: hex, message: z.string(), mayPass: z.boolean() }),
  /** `isAnew` replaces a log that was cut. */
  z.object({ type: z.literal("bytes"), launch: hex, file, from: size, base64: z.string(), isAnew: z.boolean() }),
  /** The host has gone, and its files are this long. */
  z.object({ type: z.literal("done"), launch: hex, sizes }),
  /** A `towline` command of one of its workers. */
  z.object({
    type: z.literal("call"),
    id: hex,
    launch: hex,
    args: z.array(z.string()),
    variables: z.record(z.string(), z.string()),
  }),
]);
export type Event = z.infer<typeof EVENT>;

/** Undefined for a message that is not one of these. */
export function decode<Value>(schema: z.ZodType<Value>, message: { string(): string }): Value | undefined {
  try {
    return schema.parse(JSON.parse(message.string()));
  } catch {
    return undefined;
  }
}
