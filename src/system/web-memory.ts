import { existsSync } from "node:fs";
import { readIfPresent, replaceFile } from "./files.ts";
import type { Home } from "./home.ts";

/** What outlives the dashboard's server, so that an open page comes back after a crash or an upgrade. */
export interface WebMemory {
  port: number;
  /** The hashes of the cookies that are valid, oldest first. */
  cookies: string[];
}

/** A file that cannot be read only signs the browsers out. */
export function readWebMemory(home: Home): WebMemory {
  try {
    const { port, cookies }: WebMemory = JSON.parse(readIfPresent(home.webState) ?? "");
    if (Number.isInteger(port) && port > 0 && port < 65_536) return { port, cookies: cookies.map(String) };
  } catch {}
  return { port: 0, cookies: [] };
}

export function changeWebMemory(home: Home, change: Partial<WebMemory>): void {
  replaceFile(home.webState, JSON.stringify({ ...readWebMemory(home), ...change }));
}

export function forgetCookies(home: Home): void {
  if (existsSync(home.webState)) changeWebMemory(home, { cookies: [] });
}
