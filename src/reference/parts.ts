// The mappings that stand inside settings.
import { FORGE_KINDS } from "../core/forge-kinds.ts";
import type { Thresholds } from "../core/thresholds.ts";
import { AGENT_KEYS, AGENT_KINDS, BUILT_IN_AGENTS } from "../intake/settings/agents.ts";
import { BUDGET_KEYS } from "../intake/settings/budget.ts";
import { CHECK_KEYS } from "../intake/settings/commands.ts";
import { FORGE_KEYS } from "../intake/settings/forge.ts";
import { NATS_KEYS } from "../intake/settings/nats.ts";
import { RESOURCE_KEYS } from "../intake/settings/resources.ts";
import { THRESHOLD_KEYS } from "../intake/settings/thresholds.ts";
import {
  AMOUNT,
  BOOLEAN,
  DURATION,
  either,
  type Key,
  mapping,
  oneOf,
  oneOrMany,
  type Schema,
  TEXT,
  TEXTS,
  wholeNumber,
} from "./shapes.ts";

export const AGENT_NAME: Schema = { ...TEXT, examples: [...BUILT_IN_AGENTS.keys()] };

export const AGENT = mapping(AGENT_KEYS, {
  kind: { shape: oneOf(...AGENT_KINDS), meaning: "Its driver, or a preset" },
  command: { shape: TEXT, meaning: "What starts it, through the shell. `command` and `acp` need one" },
  model: { shape: TEXT, meaning: "The model's id, as the agent knows it" },
});

export const BUDGET = either(
  mapping(BUDGET_KEYS, {
    cost: { shape: AMOUNT, meaning: "In US dollars" },
    tokens: { shape: AMOUNT, meaning: "Such as 200000, 200k or 2M" },
    time: { shape: DURATION, meaning: "The time that agents work" },
  }),
  { type: "string", examples: ["$5", "cost=5,time=1h"] },
);

export const CHECKS = oneOrMany(
  either(TEXT, {
    ...mapping(CHECK_KEYS, {
      command: { shape: TEXT, meaning: "What runs, through the shell" },
      resource: { shape: TEXTS, meaning: "The resources that it has alone while it runs" },
    }),
    required: ["command"],
  }),
);

export const FORGE = mapping(FORGE_KEYS, {
  kind: { shape: oneOf(...FORGE_KINDS), meaning: "Which API it has" },
  url: { shape: { type: "string" }, meaning: "The API's root, such as https://git.example.org/api/v1" },
  repo: { shape: { type: "string" }, meaning: "The repository that has the issues and pull requests, as owner/name" },
});

export const RESOURCE = either(
  mapping(RESOURCE_KEYS, {
    reset: { shape: TEXTS, meaning: "Runs after each use. The next user waits for it" },
  }),
  { type: "null" },
);

export const NATS: Schema = {
  ...mapping(NATS_KEYS, {
    url: { shape: { type: "string" }, meaning: "The server's nats:// or tls:// address" },
    creds: { shape: TEXT, meaning: "A file with user credentials, an NKey seed, user:password or a token" },
    tlsCa: { shape: TEXT, meaning: "The certificate that the server's is signed by" },
    tlsCert: { shape: TEXT, meaning: "This side's certificate" },
    tlsKey: { shape: TEXT, meaning: "This side's key" },
    insecure: { shape: BOOLEAN, meaning: "Allows an address off loopback with no credentials" },
    slots: { shape: wholeNumber(0), meaning: "How many agents work at once on the controller's machine" },
    labels: { shape: TEXTS, meaning: "The labels of the controller's machine" },
  }),
  required: ["url"],
};

const time = (value: string, meaning: string): Key => ({ shape: DURATION, value, meaning });

export const THRESHOLD_NOTES: Record<keyof Thresholds, Key> = {
  idle: time("10m", "A worker is idle after this long with no tool activity"),
  openCall: time("45m", "The same, inside an open tool call"),
  repeats: {
    shape: wholeNumber(2),
    value: 5,
    meaning: "It is looping after this many of one call, while its worktree does not change",
  },
  freeSlot: time("5m", "Available work is marked when it has waited this long beside a free slot"),
  launch: time("2m", "A turn must have a session by then"),
  abandoned: time("6h", "How long an abandoned launch is shown"),
  mail: time("60s", "From a recipient's last activity until its mail is due"),
  alarm: time("1h", "Between two alarms for one finding"),
  slowTypical: time("5s", "An operation is slow when its 95th percentile passes this"),
  slowest: time("30s", "An operation is also slow when one call passes this"),
};

export const THRESHOLDS = mapping(THRESHOLD_KEYS, THRESHOLD_NOTES);
