import { NOTE_MARKER } from "../../core/delivery.ts";
import { asUnavailable, ForgeError, isUnavailable } from "../../core/forge-error.ts";
import { keyOf } from "../../core/issue.ts";
import { noteText } from "../../core/pull-request-text.ts";
import { changeDelivery, deliveries, tasksIn } from "../../store/deliveries.ts";
import { effect } from "../../system/effect.ts";
import type { Controller } from "../controller.ts";
import { describeTask } from "./describe.ts";
import type { ForgeSite } from "./site.ts";

/** Writes each issue's note and its status on the board, and reads them back. What has been read back is left alone. */
export async function tellIssues(controller: Controller, { forge, link }: ForgeSite, id: string): Promise<void> {
  const { store } = controller;
  const delivery = deliveries.get(store, id);
  for (const task of tasksIn(store, delivery)) {
    const { issue } = task;
    if (!issue) continue;
    const key = keyOf(issue);
    const text = noteText(describeTask(controller, task), delivery.url);
    if (delivery.notes[key]?.text !== text) {
      const written = await effect("note.issue", () => forge.writeNote(issue, NOTE_MARKER, text)).catch(asUnavailable);
      if (isUnavailable(written)) {
        const advice = "unlock it if it is locked, or start the plan with a token that may comment, then retry";
        throw new ForgeError("refused", `its note cannot be written on ${key}: ${written.unavailable}; ${advice}`);
      }
      const note = await forge.findNote(issue, NOTE_MARKER);
      if (!note?.body.includes(text)) throw new ForgeError("outage", `The note on ${key} does not read back yet.`);
      changeDelivery(store, id, ({ notes }) => ({ notes: { ...notes, [key]: { text, url: note.url } } }));
    }
    // Once only, since people move the card on from there.
    const { board } = link;
    if (!board || delivery.url === null || delivery.onBoard.includes(key)) continue;
    const read = await effect("note.board", () => forge.setBoardStatus(board, issue, board.status));
    if (isUnavailable(read)) throw new ForgeError("refused", read.unavailable);
    if (read.status !== board.status)
      throw new ForgeError("outage", `The board does not show "${board.status}" for ${key} yet.`);
    changeDelivery(store, id, ({ onBoard }) => ({ onBoard: [...onBoard, key] }));
  }
}
