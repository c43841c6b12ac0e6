import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../../../package.json";
import { LOCAL, MACHINE_WORD, type MachineProfile, type NatsAddress } from "../../core/machine.ts";
import { Link } from "./link.ts";
import { decode, GREETING, STATUS, type Status, SUBJECTS, senderOfSubject, WIRE_VERSION } from "./wire.ts";

/** One that the home does not know yet is waited for less. */
export const HEARING = { known: 2500, new: 400 };

export interface Heard {
  greeting: Pick<MachineProfile, "wire" | "version">;
  /** Undefined for a machine of another wire version. */
  status: Status | undefined;
}

export function readStatus(message: { subject: string; string(): string }): (Heard & { name: string }) | undefined {
  const [name, greeting] = [senderOfSubject(message.subject), decode(GREETING, message)];
  if (!greeting || !MACHINE_WORD.test(name) || name === LOCAL) return undefined;
  return { name, greeting, status: greeting.wire === WIRE_VERSION ? decode(STATUS, message) : undefined };
}

/** Of a machine that does not fit, only the version is new. */
export function profileIn({ greeting, status }: Heard, known?: MachineProfile): MachineProfile {
  const { root = "", slots = 0, labels = [], lease = 60_000, agents = [] } = status ?? known ?? {};
  return { ...greeting, root, slots, labels, lease, agents };
}

/** Asks every machine how it stands, for a command. It changes nothing, and needs no controller. */
export async function callRoll(
  address: NatsAddress,
  expected: readonly string[],
): Promise<Map<string, Heard & { profile: MachineProfile }>> {
  const link = await Link.open(address);
  const heard = new Map<string, Heard & { profile: MachineProfile }>();
  try {
    link.hear(SUBJECTS.status("*"), (message) => {
      const found = readStatus(message);
      if (found) heard.set(found.name, { ...found, profile: profileIn(found) });
    });
    link.announce(SUBJECTS.roll, { wire: WIRE_VERSION, version, isBinding: false });
    const start = performance.now();
    while (performance.now() - start < (expected.every((name) => heard.has(name)) ? HEARING.new : HEARING.known))
      await sleep(25);
    return heard;
  } finally {
    await link.close();
  }
}
