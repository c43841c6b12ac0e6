import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../core/errors.ts";
import { processTable } from "../system/process-table.ts";
import { identify, isAlive, type ProcessId } from "../system/process-tree.ts";
import { LAUNCH_FILES } from "./protocol.ts";

/** Who a launch belongs to. Null when recovery got there first, and no host may start under it. */
export type Claim = (ProcessId & { boot: string }) | null;

/** Whoever links the file first wins. Returns the winner. */
function claim(folder: string, claimant: Claim): Claim {
  const file = join(folder, LAUNCH_FILES.claim);
  const draft = `${file}.${process.pid}`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(draft, JSON.stringify(claimant));
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  } finally {
    rmSync(draft);
  }
  const text = readFileSync(file, "utf8");
  try {
    return JSON.parse(text);
  } catch {
    // A power cut can leave the file empty or full of zeros, and has then also ended its owner.
    return null;
  }
}

export function claimLaunch(folder: string): boolean {
  return claim(folder, { ...identify(process.pid), boot: processTable.bootId() })?.pid === process.pid;
}

export function adoptOrVoid(folder: string): Claim {
  return claim(folder, null);
}

export function isFromThisBoot(owner: Claim): owner is NonNullable<Claim> {
  return owner?.boot === processTable.bootId();
}

export function isHostAlive(owner: Claim): owner is NonNullable<Claim> {
  return isFromThisBoot(owner) && isAlive(owner);
}
