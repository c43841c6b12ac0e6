import { stampOf } from "./files.ts";
import { scriptOf } from "./programs.ts";

/** The name of the socket on which the dashboard's server takes these requests. */
export const WEB_CONTROL = "web";

/** The folder and environment that the dashboard's commands run with. */
export interface Shell {
  cwd: string;
  variables: NodeJS.ProcessEnv;
}

/** A server of another `build`, or on another `port` than the one that is asked for, makes way for a new one. */
export type WebRequest = { type: "open"; shell: Shell; build: string; port: number | undefined } | { type: "stop" };

export type WebReply =
  { type: "opened"; url: string; pid: number } | { type: "leaving" } | { type: "failed"; message: string };

/** Tells one installed version from another. */
export function webBuild(): string {
  return `${scriptOf("web")} ${stampOf(scriptOf("web"))}`;
}
