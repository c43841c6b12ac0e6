// Why the agent in a seat is not woken.

import type { Message } from "./message.ts";
import { isNotice } from "./message.ts";
import type { Seat, SeatOfPlan } from "./seat.ts";
import { ENDED, isOutOfWakes } from "./seat.ts";

export interface Rest {
  reason: string;
  fix: string | null;
}

type Letter = Pick<Message, "id" | "mode" | "sender">;

/** A lead does nothing while its plan is stopped, or once that has ended. A draft is not steering, and goes on. */
export function restForPlan({ plan, planStatus, order }: SeatOfPlan): Rest | undefined {
  if (ENDED.includes(planStatus)) return { reason: `the plan ${plan} is ${planStatus}`, fix: null };
  if (planStatus !== "stopped" || order?.kind === "consult") return undefined;
  return { reason: `the plan ${plan} is stopped`, fix: `towline plan start ${plan}` };
}

/** Only the user's mail is free. An agent can bring a notice about, so that costs a wake as its mail does. */
export function costsWake({ holder, order }: Seat, mail: readonly Letter[]): boolean {
  const isUsers = (letter: Letter): boolean => letter.sender === null && !isNotice(letter);
  return holder?.kind === "resident" && order?.kind !== "consult" && mail.length > 0 && !mail.some(isUsers);
}

export function renewalOf({ id }: Pick<Seat, "id">): string {
  return `towline plan start ${id}`;
}

/** Why this mail does not wake it. */
export function restDespite(seat: SeatOfPlan, mail: readonly Letter[]): Rest | undefined {
  const isSpent = costsWake(seat, mail) && isOutOfWakes(seat);
  const spent = { reason: "its wakes are used up, and only the user can renew them", fix: renewalOf(seat) };
  return restForPlan(seat) ?? (isSpent ? spent : undefined);
}
