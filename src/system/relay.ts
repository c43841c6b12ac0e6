import { CLAIMS } from "../core/identity.ts";
import { dial } from "./channel.ts";
import type { Home } from "./home.ts";

/** The socket on which `machine join` takes its workers' `towline` commands, for the controller's home to run. */
export const RELAY = "relay";

export interface RelayedCall {
  type: "call";
  args: string[];
  /** Those that say who calls. */
  variables: Record<string, string>;
}

export interface RelayedOutput {
  type: "output";
  stdout: string;
  stderr: string;
  code: number;
}

export function relayFailure(message: string): RelayedOutput {
  return { type: "output", stdout: "", stderr: `${message}\n`, code: 1 };
}

export async function relay(home: Home, args: string[], env: NodeJS.ProcessEnv): Promise<RelayedOutput> {
  const line = await dial<RelayedOutput, RelayedCall>(home, RELAY);
  if (!line)
    return relayFailure(
      "`towline machine join` is not running on this machine, so the command cannot be passed on. Try again.",
    );
  return new Promise((resolve) => {
    line.onMessage = (output) => {
      resolve(output);
      line.close();
    };
    void line.closed.then(() =>
      resolve(relayFailure("`towline machine join` has ended, so the command's outcome is unknown.")),
    );
    line.send({
      type: "call",
      args,
      variables: Object.fromEntries(CLAIMS.flatMap((name) => (env[name] ? [[name, env[name]]] : []))),
    });
  });
}
