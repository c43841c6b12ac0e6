import { DECISIONS_REQUEST } from "./decision.ts";
import { groupBy } from "./groups.ts";
import type { Message } from "./message.ts";
import { wordingOf } from "./message.ts";
import { paragraphs, untrusted } from "./packet-parts.ts";
import { SECTIONS } from "./report/finding.ts";
import type { Seat, Told } from "./seat.ts";
import type { Task } from "./task.ts";

export interface SeatPacketFacts {
  seat: Seat;
  task: Task;
  /** The role's skill, without its front matter. */
  skill: string;
  mail: readonly Message[];
}

function describeFinding({ number, kind, subject, evidence, fix, alternatives, waiting }: Told): string {
  const name = `${kind}, ${subject}`;
  const ways = [fix && `Fix: ${fix}`, ...alternatives.map((other) => `Or: ${other}`), waiting && `Wait: ${waiting}`];
  return [
    `### ${number === null ? `Known already: ${name}` : `Finding ${number}: ${name}`}`,
    untrusted("its evidence", evidence),
    ...ways,
  ]
    .filter(Boolean)
    .join("\n");
}

function steering(findings: readonly Told[]): string[] {
  const sections = [...groupBy(findings, ({ section }) => section)].map(([section, rows]) =>
    [`## ${SECTIONS[section]}`, ...rows.map(describeFinding)].join("\n\n"),
  );
  return [...sections, DECISIONS_REQUEST];
}

/** `whole` is for a session that has been told nothing, and `sequel` for one that goes on. */
export function buildSeatPacket({ seat, task, skill, mail }: SeatPacketFacts): { whole: string; sequel: string } {
  const { order } = seat;
  const heading = `# Task ${task.id}, attempt ${task.attempts + 1} (${order?.kind ?? "steer"})`;
  const cut = task.next.interrupted ? "Your last turn was cut short. Do not repeat what has had its effect." : "";
  const compose = (...sections: string[]): string =>
    `${paragraphs([heading, cut, ...sections, ...mail.map(wordingOf)])}\n`;
  if (order?.kind === "consult") {
    const again = order.isSent ? "Go on, and answer as you were asked to." : (order.sequel ?? order.packet);
    return { whole: compose(order.packet, order.sequel ?? ""), sequel: compose(again) };
  }
  const role = seat.plan === null ? "You are this project's operator." : `You are the lead of the plan ${seat.plan}.`;
  const news = steering(order?.findings ?? []);
  return { whole: compose(role, skill, ...news), sequel: compose(role, ...news) };
}
