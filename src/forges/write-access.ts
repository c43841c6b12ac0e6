import * as z from "zod/mini";
import type { Unavailable } from "../core/forge.ts";
import { asUnavailable } from "../core/forge-error.ts";
import type { Rest } from "./rest.ts";
import { mapped } from "./shapes.ts";

type Access = boolean | Unavailable;
export type CanWrite = (login: string) => Promise<Access>;

const allowsWriting = mapped(z.object({ permission: z.string() }), ({ permission }) =>
  ["write", "admin", "owner"].includes(permission),
);

/** Asks once for each author. Being a member or a collaborator is not enough, since either may only read. */
export function writeAccess(rest: Rest, path: string): CanWrite {
  const known = new Map<string, Access>([["", false]]);
  return async (login) => {
    const url = `${path}/collaborators/${encodeURIComponent(login)}/permission`;
    const access = known.get(login) ?? (await rest.get(url, allowsWriting).catch(asUnavailable));
    known.set(login, access);
    return access;
  };
}
