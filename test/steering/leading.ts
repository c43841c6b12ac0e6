import type { Sandbox } from "../support/sandbox.ts";

export const FAILS_ONCE = {
  repairs: 0,
  checks: ["grep -qv 1 $TOWLINE_TASK.txt"],
  run: 'echo "$TOWLINE_ATTEMPT" > "$TOWLINE_TASK.txt"',
};
export const decides = (outcome: string, text: string) =>
  `echo '${JSON.stringify({ decisions: [{ finding: 1, outcome, text }] })}'`;
/** Pastes each fix in its packet. */
export const PASTES = `grep '^Fix: ' packet.$TOWLINE_ATTEMPT | cut -c6- | sh; ${decides("acted", "Pasted the fix.")}`;

/** A lead that is a command, and keeps its packets. */
export function lead(sandbox: Sandbox, script: string) {
  const command = `cd ${sandbox.root}; cat > packet.$TOWLINE_ATTEMPT; ${sandbox.log("woken", "$TOWLINE_PLAN")}; ${script}`;
  return { lead: "on", leadAgent: "boss", agents: { boss: { kind: "command", command } } };
}
