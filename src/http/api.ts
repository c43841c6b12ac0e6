import { Hono } from "hono";
import { oneLine } from "../core/text.ts";
import { invoke } from "../operations/invoke.ts";
import { readJsonInput } from "../operations/json-input.ts";
import { notingSurface, replyTo } from "../operations/reply.ts";
import { type Entry, OPERATIONS } from "../operations/table.ts";
import type { Home } from "../system/home.ts";
import type { Shell } from "../system/web-control.ts";
import { withActions } from "./actions.ts";
import { streamEvents } from "./events.ts";
import { FIX_FIELDS, runFix } from "./fix.ts";
import { openApiDocument, pathOf } from "./openapi.ts";
import { Recall } from "./recall.ts";
import { bodyOf, departureOf, queryOf } from "./request.ts";
import { type Exchange, refuse, statusOf } from "./respond.ts";

async function respond(c: Exchange, call: () => Promise<unknown>, notes?: string[]): Promise<Response> {
  const reply = await replyTo(call(), notes);
  return c.json(await withActions(reply), statusOf(reply));
}

/** The operation table as routes. `shell` gives that of the last `towline web`. */
export function api(home: Home, shell: () => Shell, cookie: string): Hono {
  const routes = new Hono();
  const recall = new Recall(Date.now);

  for (const [name, { load }] of Object.entries<Entry>(OPERATIONS)) {
    routes.all(pathOf(name), async (c) => {
      const operation = await load();
      const { method } = c.req;
      const allowed = operation.effect === "reads" ? ["GET", "POST"] : ["POST"];
      if (!allowed.includes(method)) {
        c.header("Allow", allowed.join(", "));
        return refuse(c, 405, "usage", `${c.req.path} takes ${allowed.join(" or ")}.`);
      }
      const notes: string[] = [];
      const surface = { ...notingSurface(notes, departureOf(c)), recall: recall.within(c.req.header("cache-control")) };
      const call = async (): Promise<unknown> => {
        const given = { ...queryOf(c, operation), ...(method === "POST" && (await bodyOf(c))) };
        const input = readJsonInput(operation.input, given, { label: c.req.path, fix: `towline ${name} --help` });
        return invoke(name, operation, input, { ...shell(), surface });
      };
      return respond(c, call, notes);
    });
  }

  routes.post("/fix", (c) =>
    respond(c, async () => runFix(readJsonInput(FIX_FIELDS, await bodyOf(c), { label: c.req.path }), shell())),
  );
  routes.get("/events", (c) => streamEvents(c, home));
  routes.get("/openapi.json", async (c) => c.json(await openApiDocument(cookie)));
  routes.all("*", (c) =>
    refuse(
      c,
      404,
      "not_found",
      `There is no route ${c.req.method} ${oneLine(c.req.path, 120)}. /api/openapi.json lists them.`,
    ),
  );
  return routes;
}
