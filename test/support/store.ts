import { connect } from "../../src/store/sqlite.ts";
import { Home } from "../../src/system/home.ts";
import type { Sandbox } from "./sandbox.ts";

/** Leaves the store as a crash between two steps would, where no command can stop at that moment. */
export function edit(sandbox: Sandbox, sql: string) {
  const connection = connect(new Home(sandbox.env.TOWLINE_HOME).store, 10_000);
  try {
    connection.exec(sql);
  } finally {
    connection.close();
  }
}
