import { quote, type Report } from "../faults.ts";
import type { Value } from "../tree.ts";
import { splitItems } from "../values.ts";
import { type AgentName, readAgentName } from "./agents.ts";

const MOST_REPLICAS = 8;

/** A name may stand more than once. An empty list undoes what a lower layer has set. */
export function readReplicas(value: Value, key: string, report: Report): AgentName[] | undefined {
  const items = splitItems(value, key, report);
  const names = items.flatMap((item) => readAgentName(item, key, report) ?? []);
  if (names.length < items.length) return undefined;
  if (names.length === 1 || names.length > MOST_REPLICAS) {
    report(
      value.at,
      `${quote(key)} must name from 2 to ${MOST_REPLICAS} agents, and this names ${names.length}.`,
      `Write it as "${key}: [claude, codex]". A name may stand twice, and "agent" sets a single one.`,
    );
    return undefined;
  }
  return names;
}
