#!/usr/bin/env node
// Speaks just enough of Claude Code's protocol to hold a turn open, and notes when each line reaches its stdin.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const say = (message) => console.log(JSON.stringify(message));

say({ type: "system", subtype: "init", session_id: "bench" });
for await (const line of createInterface({ input: process.stdin })) {
  const arrived = process.hrtime.bigint();
  const { type, uuid } = JSON.parse(line);
  if (type !== "user") continue;
  say({ type: "command_lifecycle", command_uuid: uuid, state: "started" });
  appendFileSync(process.env.ARRIVALS, `${arrived}\n`);
}
