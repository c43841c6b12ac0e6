import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { secureHeaders } from "hono/secure-headers";
import { refuse } from "./respond.ts";
import type { Tokens } from "./tokens.ts";

const COOKIE_SECONDS = 30 * 86_400;

/** With any port, since a tunnel may end on another. No other name can be made to point here by its owner. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

const [SELF, NONE] = [["'self'"], ["'none'"]];

export const headers: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    fontSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
  xFrameOptions: "DENY",
  strictTransportSecurity: false,
});

export const ownHost: MiddlewareHandler = async (c, next) =>
  LOOPBACK.test(c.req.header("host") ?? "")
    ? next()
    : refuse(c, 403, "forbidden", "The dashboard answers only to 127.0.0.1, localhost and [::1].", "towline web");

/** SameSite alone would let in a page on another port of this machine. */
export const ownOrigin: MiddlewareHandler = async (c, next) => {
  const [origin, site] = [c.req.header("origin"), c.req.header("sec-fetch-site")];
  const isOwn =
    (origin === undefined || origin === `http://${c.req.header("host")}`) &&
    site !== "same-site" &&
    site !== "cross-site";
  return isOwn ? next() : refuse(c, 403, "forbidden", "The API takes no request from another origin's page.");
};

/** Browsers share cookies among ports, so each home's has its own `name`. */
export function cookieGuards(tokens: Tokens, name: string): { signIn: MiddlewareHandler; signedIn: MiddlewareHandler } {
  return {
    async signIn(c, next) {
      const token = c.req.query("token");
      // A link preview that asks only for the head must not use the token up.
      if (token === undefined || c.req.method !== "GET") return next();
      const cookie = tokens.exchange(token);
      if (cookie) setCookie(c, name, cookie, { httpOnly: true, sameSite: "Strict", maxAge: COOKIE_SECONDS });
      c.header("Cache-Control", "no-store");
      if (cookie || tokens.accepts(getCookie(c, name))) return c.redirect("/", 303);
      c.status(401);
      return next();
    },
    signedIn: async (c, next) =>
      tokens.accepts(getCookie(c, name))
        ? next()
        : refuse(c, 401, "forbidden", "This browser is not signed in. Each link works once.", "towline web"),
  };
}
