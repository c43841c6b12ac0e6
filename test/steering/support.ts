import type { Sandbox } from "../support/sandbox.ts";
import type { Towline } from "../support/towline.ts";

/** A shell command that tells the test its Towline variables under `name`, and stays until that gate is opened. */
export function lendsIdentity(sandbox: Sandbox, name: string) {
  const file = sandbox.path("signals", name);
  return `env | grep ^TOWLINE_ > ${file}.new; mv ${file}.new ${file}; ${sandbox.gate(name)}`;
}

/** The CLI as that command would call it, once it runs. */
export async function borrow(sandbox: Sandbox, towline: Towline, name: string) {
  const lines = await sandbox.logged(name);
  return towline.with({ env: Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2))) });
}
