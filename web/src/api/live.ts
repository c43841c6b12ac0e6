import type { StreamEvents } from "../../../src/http/events.ts";
import { Observed } from "./observed.ts";
import { refresh } from "./queries.ts";

export const link = new Observed<"connecting" | "live" | "down" | "signed-out">("connecting");

/** The tasks whose logs have just grown. Null when any may have. */
export const grownLogs = new Observed<{ tasks: readonly string[] | null }>({ tasks: null });

const RETRY = 1500;
/** The server pings every 15 seconds. A tunnel can die with no word. */
const SILENCE = 40_000;
/** Time alone changes the report. */
const REFRESH_AFTER = 25_000;

let source: EventSource | undefined;
let lastId = "";
let timer: ReturnType<typeof setTimeout> | undefined;

function hangUp(): void {
  clearTimeout(timer);
  source?.close();
  source = undefined;
}

/** An EventSource does not tell why it failed. */
async function recover(): Promise<void> {
  hangUp();
  const status = await fetch("/api/plan/list?limit=1", { signal: AbortSignal.timeout(5000) }).then(
    ({ status }) => status,
    () => 0,
  );
  if (source) return;
  link.set(status === 401 ? "signed-out" : "down");
  timer = setTimeout(connect, RETRY);
}

function connect(): void {
  hangUp();
  // A browser has six connections for each server, which hidden tabs would use up.
  if (document.hidden) return;
  source = new EventSource(`/api/events?after=${lastId}`);
  source.onerror = recover;
  timer = setTimeout(recover, SILENCE);
  const on = <Name extends keyof StreamEvents>(name: Name, handle: (data: StreamEvents[Name]) => void): void =>
    source?.addEventListener(name, ({ data, lastEventId }) => {
      clearTimeout(timer);
      timer = setTimeout(recover, SILENCE);
      lastId = lastEventId || lastId;
      handle(JSON.parse(data));
    });
  const catchUp = (): void => {
    refresh();
    grownLogs.set({ tasks: null });
  };
  on("ready", () => {
    link.set("live");
    catchUp();
  });
  on("changed", catchUp);
  // It moves `lastId` on, and a `changed` follows.
  on("event", () => {});
  on("logs", (grown) => grownLogs.set(grown));
  on("ping", () => {});
}

export function goLive(): void {
  document.addEventListener("visibilitychange", connect);
  setInterval(() => source && refresh(), REFRESH_AFTER);
  connect();
}
