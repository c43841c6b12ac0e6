import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import { ingest } from "../../../../src/controller/ingest.ts";
import type { HostEvent } from "../../../../src/core/launch.ts";
import { Inbox } from "../../../../src/host/inbox.ts";
import { readJournal } from "../../../../src/host/journal.ts";
import { type HostCommand, LAUNCH_FILES, type ToolCall } from "../../../../src/host/protocol.ts";
import { WorkerTools } from "../../../../src/host/tools.ts";
import { RemoteHost } from "../../../../src/machines/nats/remote-host.ts";
import { COMMAND, decode, EVENT, LEASE, ROLL, STATUS } from "../../../../src/machines/nats/wire.ts";
import { launches } from "../../../../src/store/launches.ts";
import { Channel } from "../../../../src/system/channel.ts";
import { world } from "../../../support/store-world.ts";

const { store, addWorker } = world();
addWorker("a");
launches.update(store, "p/a", { account: "account" });

/** Whatever a journal holds, the controller must get past it. Gives what it has then made of it. */
export function ingested(events: HostEvent[]) {
  return store.rehearse(() => {
    ingest(store, "p/a", events, 7);
    const { offset, progress } = launches.get(store, "p/a");
    assert.equal(offset, 7);
    return progress;
  });
}

export function journal(lines: string[]) {
  const text = lines.map((line) => `${line}\n`).join("");
  writeFileSync(LAUNCH_FILES.journal, text);
  const { events, offset } = readJournal(".", 0);
  assert.equal(offset, Buffer.byteLength(text));
  const { ended } = ingested(events);
  // The same journal, as it is read when a joined machine has sent it.
  new RemoteHost("1", ".", 0, { events: ingested }, { send: () => {}, skew: () => 1 }).read();
  return ended ? "ended" : "open";
}

export async function hostSocket({ lines, chunk }: { lines: string[]; chunk: number }) {
  const socket = new PassThrough();
  const record = (event: HostEvent) => void JSON.stringify(event);
  const redact = (text: string) => text.replaceAll("secret", "");
  const inbox = new Inbox(record, redact);
  const steers: unknown[] = [];
  inbox.attach({ steer: (id) => steers.push(id) > 0, interrupt: () => {} });
  inbox.open();
  void inbox.permit("May it?");
  const tools = new WorkerTools({ redact, record, inbox }, "The packet");
  new Channel<HostCommand & ToolCall, never>(socket).onMessage = (message) => {
    inbox.take(message);
    assert.equal(typeof tools.answer(message), "string");
  };
  const bytes = Buffer.from(`${lines.join("\n")}\n`);
  for (let at = 0; at < bytes.length && !socket.destroyed; at += chunk) socket.write(bytes.subarray(at, at + chunk));
  await tick();
  tools.close();
  assert.equal(new Set(steers).size, steers.length, "A message was written twice");
  return socket.destroyed ? "hung up" : "heard";
}

export function nats(lines: string[]) {
  rmSync("copies", { recursive: true, force: true });
  const follower = { events: ingested, gone: () => {} };
  const host = new RemoteHost("1", "copies/launch", 0, follower, { send: () => {}, skew: () => 1 });
  const decoded = lines.map((line) => {
    const [event, ...others] = [EVENT, COMMAND, STATUS, ROLL, LEASE].map((each) =>
      decode(each, { string: () => line }),
    );
    if (event?.type === "bytes" || event?.type === "done") host.take(event);
    return event ?? others.find(Boolean);
  });
  return decoded.every(Boolean) ? "read" : "refused";
}
