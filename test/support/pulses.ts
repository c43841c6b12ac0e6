import type { Progress } from "../../src/core/launch.ts";
import type { Pulse } from "../../src/core/pulse.ts";
import { connect } from "../../src/store/sqlite.ts";
import { Home } from "../../src/system/home.ts";
import type { Sandbox } from "./sandbox.ts";

/** The pulses in the store, oldest first. */
export function pulses(sandbox: Sandbox): Pulse[] {
  const connection = connect(new Home(sandbox.env.TOWLINE_HOME).store, 10_000);
  try {
    const rows = connection.prepare("SELECT progress FROM launches ORDER BY rowid").all() as { progress: string }[];
    return rows.flatMap(({ progress }) => (JSON.parse(progress) as Progress).pulse ?? []);
  } finally {
    connection.close();
  }
}
