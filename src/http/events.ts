import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { StoreChanges } from "../operations/report/changes.ts";
import { homeEventsAfter, lastHomeEventId, type PlanEvent } from "../store/events.ts";
import { openLaunches } from "../store/launches.ts";
import { openStore, type Store } from "../store/store.ts";
import { dial } from "../system/channel.ts";
import { DOORBELL, type Line } from "../system/doorbell.ts";
import { stampOf } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import { LogWatch } from "./log-watch.ts";
import { type Exchange, refuse } from "./respond.ts";

/** By name, the data of what the stream carries. `event` and `ready` have ids. */
export interface StreamEvents {
  /** One line of a plan's history. */
  event: PlanEvent;
  /** The stream has caught up. `skipped` counts the events that were too many to send. */
  ready: { skipped: number };
  /** The store has changed, or the controller has come or gone. */
  changed: Record<string, never>;
  logs: { tasks: string[] };
  /** Nothing has happened, and the link holds. */
  ping: Record<string, never>;
}

const MOST_REPLAYED = 1000;
const PAGE_SIZE = 200;
const SETTLING = 100;
const PING = 15_000;

async function follow(stream: SSEStreamingApi, home: Home, store: Store, after: number | undefined): Promise<void> {
  const send = <Name extends keyof StreamEvents>(event: Name, data: StreamEvents[Name], id?: number): Promise<void> =>
    stream.writeSSE({ event, data: JSON.stringify(data), id: id?.toString() });
  const changes = new StoreChanges(home, SETTLING);
  const logs = new LogWatch(home, () => changes.touch());
  stream.onAbort(() => changes.touch());
  const newest = lastHomeEventId(store);
  let seen = Math.max(newest - MOST_REPLAYED, Math.min(after ?? newest, newest));
  let skipped: number | undefined = Math.max(0, seen - (after ?? seen));
  let state = "";
  // It is held only to hear it close, since a controller can die without a write.
  let line: Line | undefined;
  try {
    for (; !stream.aborted; await changes.next(PING)) {
      if (!line) {
        line = await dial(home, DOORBELL);
        void line?.closed.then(() => {
          line = undefined;
          changes.touch();
        });
      }
      const before = state;
      state = `${store.version()} ${line !== undefined} ${stampOf(home.controllerMark)}`;
      if (state !== before) logs.follow(openLaunches(store));
      for (
        let page = homeEventsAfter(store, seen, PAGE_SIZE);
        page.length > 0 && !stream.aborted;
        page = homeEventsAfter(store, seen, PAGE_SIZE)
      ) {
        for (const event of page) await send("event", event, event.id);
        seen = page.at(-1)?.id ?? seen;
      }
      const tasks = logs.take();
      if (skipped !== undefined) await send("ready", { skipped }, seen);
      else if (state !== before) await send("changed", {});
      else if (tasks.length === 0) await send("ping", {});
      if (tasks.length > 0) await send("logs", { tasks });
      skipped = undefined;
    }
  } finally {
    changes.close();
    logs.follow([]);
    line?.close();
    store.close();
  }
}

/** It reads the store and not the controller, so it loses nothing when that restarts. */
export function streamEvents(c: Exchange, home: Home): Response {
  const after = c.req.header("last-event-id") || c.req.query("after");
  if (after && !/^\d{1,15}$/.test(after)) return refuse(c, 400, "usage", "The last event's id must be a whole number.");
  const store = openStore(home);
  return streamSSE(c, (stream) => follow(stream, home, store, after ? Number(after) : undefined));
}
