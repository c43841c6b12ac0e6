import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { refuse } from "./respond.ts";

/**
 * Serves the built page, and its shell for every view's URL. The files are read once: an upgrade cannot mix two
 * versions, and no request's path reaches the disk.
 */
export function pageIn(folder: string): Handler {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  const files = new Map(names.map((name) => [`/${name}`, new Uint8Array(readFileSync(join(folder, name)))]));
  return (c) => {
    const isAsset = c.req.path.startsWith("/assets/");
    const path = isAsset ? c.req.path : "/index.html";
    const file = files.get(path);
    if (!file) return refuse(c, 404, "not_found", "There is no such file. Reload the page.");
    c.header("Content-Type", getMimeType(path));
    c.header("Cache-Control", isAsset ? "max-age=31536000, immutable" : "no-store");
    return c.body(file);
  };
}
