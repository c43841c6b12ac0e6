import type { Thresholds } from "../../core/thresholds.ts";
import { THRESHOLD_NAMES } from "../../core/thresholds.ts";
import { defineKeys, readKeys } from "../tree.ts";
import { keyReader, type Reader, readMapping, wholeNumber } from "../values.ts";
import { readDuration } from "./duration.ts";

export const THRESHOLD_KEYS = defineKeys("the thresholds", THRESHOLD_NAMES);

export const readThresholds: Reader<Partial<Thresholds>> = (value, key, report) => {
  const mapping = readMapping(value, key, report, "{ idle: 20m, repeats: 8 }");
  if (!mapping) return undefined;
  const thresholds: Partial<Thresholds> = {};
  const read = keyReader(readKeys(mapping, THRESHOLD_KEYS, report), report);
  for (const name of THRESHOLD_NAMES) {
    const amount = read(name, name === "repeats" ? wholeNumber(2, 5) : readDuration);
    if (amount !== undefined) thresholds[name] = amount;
  }
  return thresholds;
};
