import { AckPolicy, RetentionPolicy } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { Objm } from "@nats-io/obj";
import { nanos } from "@nats-io/transport-node";
import type { Link } from "./link.ts";
import { COMMAND_STREAM, EVENT_STREAM, LEASE_BUCKET, SUBJECTS } from "./wire.ts";

// The controller makes all of these, so a machine needs no right to. Any of them may be lost, and is then made again.

const HOUR = nanos(3_600_000);
const ACKNOWLEDGED = { ack_policy: AckPolicy.Explicit, ack_wait: nanos(3000) };

export async function ensureStreams({ streams }: Link, home: string): Promise<void> {
  const manager = await streams.jetstreamManager();
  const subjects = { [COMMAND_STREAM]: SUBJECTS.commands("*"), [EVENT_STREAM]: SUBJECTS.events("*", "*") };
  for (const [name, subject] of Object.entries(subjects)) {
    // One that exists is left as its server's owner has tuned it.
    await manager.streams
      .info(name)
      .catch(() =>
        manager.streams.add({ name, subjects: [subject], retention: RetentionPolicy.Workqueue, max_age: HOUR }),
      );
  }
  await new Kvm(streams).create(LEASE_BUCKET, { history: 1 });
  await manager.consumers.add(EVENT_STREAM, {
    ...ACKNOWLEDGED,
    durable_name: home,
    filter_subject: SUBJECTS.events("*", home),
  });
}

export async function ensureMachineStreams({ streams }: Link, machine: string): Promise<void> {
  const manager = await streams.jetstreamManager(false);
  await new Objm(streams).create(SUBJECTS.objects(machine), { ttl: 24 * HOUR });
  const inOrder = { max_ack_pending: 1 };
  await manager.consumers.add(COMMAND_STREAM, {
    ...ACKNOWLEDGED,
    ...inOrder,
    durable_name: machine,
    filter_subject: SUBJECTS.commands(machine),
  });
}
