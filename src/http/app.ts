import { dirname, join } from "node:path";
import { Hono } from "hono";
import { asTowlineError } from "../operations/failure.ts";
import { hashOf } from "../system/hash.ts";
import type { Home } from "../system/home.ts";
import { scriptOf } from "../system/programs.ts";
import type { Shell } from "../system/web-control.ts";
import { api } from "./api.ts";
import { cookieGuards, headers, ownHost, ownOrigin } from "./guard.ts";
import { pageIn } from "./page.ts";
import { refuse } from "./respond.ts";
import type { Tokens } from "./tokens.ts";

export function app(home: Home, tokens: Tokens, shell: () => Shell): Hono {
  const cookie = `towline-${hashOf(home.root).slice(0, 8)}`;
  const { signIn, signedIn } = cookieGuards(tokens, cookie);
  return new Hono()
    .use(headers, ownHost)
    .use("/api/*", signedIn, ownOrigin, async (c, next) => {
      c.header("Cache-Control", "no-store");
      await next();
    })
    .route("/api", api(home, shell, cookie))
    .get("*", signIn, pageIn(join(dirname(scriptOf("web")), "page")))
    .notFound((c) => refuse(c, 404, "not_found", "The API is under /api."))
    .onError((thrown, c) => {
      console.error(thrown);
      const { code, message, fix } = asTowlineError(thrown);
      return refuse(c, 500, code, message, fix);
    });
}
