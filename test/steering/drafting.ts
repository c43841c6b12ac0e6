import { stringify } from "yaml";
import { shellWord } from "../../src/core/text.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { WRITES_OWN_FILE } from "../support/scenario.ts";

/** A task as a lead gives it. Its check passes once the worker has written the task's own file. */
export function drafted(id: string, more: object = {}) {
  const terms = { scope: [`${id}.txt`], acceptance: [`${id}.txt is there`], checks: [`test -f ${id}.txt`] };
  return { id, title: `Do ${id}`, goal: `Write ${id}.txt.`, ...terms, smoke: null, needs: [], ...more };
}

export const needing = (task: string) => ({ needs: [{ task, evidence: `it reads ${task}.txt` }] });

export function planOf(...tasks: object[]) {
  return { question: null, choices: [], title: "Tags", brief: "Notes get tags.", setup: null, tasks };
}

export const asks = (question: string, ...choices: string[]) => ({ ...planOf(), question, choices });

/** Settings for a lead that gives `answers` in turn, and the last for ever after. It runs `before` in each turn. */
export function leadSettings(sandbox: Sandbox, answers: unknown[], before = "true") {
  for (const [index, answer] of answers.entries()) sandbox.write(`answers/${index + 1}`, JSON.stringify(answer));
  const folder = shellWord(sandbox.path("answers"));
  const command = [
    `cat > ${folder}/packet-$TOWLINE_ATTEMPT`,
    sandbox.log("lead", "$TOWLINE_PLAN"),
    before,
    `cat ${folder}/$TOWLINE_ATTEMPT 2>/dev/null || cat ${folder}/${answers.length}`,
  ].join("; ");
  const agents = {
    planner: { kind: "command", command },
    script: { kind: "command", command: `${sandbox.log("worked")}; ${WRITES_OWN_FILE}` },
  };
  return { agent: "script", leadAgent: "planner", agents };
}

export function useLead(
  sandbox: Sandbox,
  answers: unknown[],
  { before = "true", ...settings }: Record<string, unknown> = {},
) {
  sandbox.write("home/towline.yaml", stringify({ ...leadSettings(sandbox, answers, String(before)), ...settings }));
}

export const packetOf = (sandbox: Sandbox, turn: number) => sandbox.read(`answers/packet-${turn}`);
