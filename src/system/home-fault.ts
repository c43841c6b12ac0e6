import { accessSync, constants, existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasCode } from "../core/errors.ts";
import { shellWord } from "../core/text.ts";
import type { Trouble } from "../core/trouble.ts";
import type { Home } from "./home.ts";

/** A disk with less room than this cannot take even a new store. */
const PROBE_SIZE = 1024 * 1024;

export function noRoom({ root }: Home, why: string): Trouble {
  return { message: `There is no room to write in the home, ${root}: ${why}. Make room on its disk` };
}

function lackOfRoom(home: Home): Trouble | undefined {
  const probe = join(home.root, `probe.${process.pid}`);
  try {
    writeFileSync(probe, Buffer.alloc(PROBE_SIZE, "x"), { mode: 0o600 });
  } catch (error) {
    if (hasCode(error, "ENOSPC")) return noRoom(home, "the disk is full");
    if (hasCode(error, "EDQUOT")) return noRoom(home, "your quota is used up");
    if (hasCode(error, "EFBIG"))
      return { message: `There is no room to write in the home, ${home.root}: a limit on file size is set. Lift it` };
  } finally {
    rmSync(probe, { force: true });
  }
  return undefined;
}

function refusalOf({ root }: Home, path: string): Trouble | undefined {
  try {
    accessSync(path, constants.W_OK);
    return undefined;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    const start = `The home, ${root}, cannot be written to`;
    if (hasCode(error, "EROFS")) return { message: `${start}: its file system is read-only. Mount it for writing` };
    const { uid, mode } = statSync(path);
    const isOwn = uid === process.getuid?.();
    // Nothing above the home is Towline's to change, and nor is a sandbox that keeps the caller out.
    if (!existsSync(root) || (isOwn && mode & constants.S_IWUSR))
      return { message: `${start}: you may not write to ${path}. Set TOWLINE_HOME to a folder where you may` };
    return isOwn
      ? { message: `${start}: ${path} is read-only. Allow writing`, remedy: `chmod -R u+w ${shellWord(root)}` }
      : {
          message: `${start}: ${path} belongs to another user. Take it back`,
          remedy: `sudo chown -R "$(id -un)" ${shellWord(root)}`,
        };
  }
}

/** What keeps this process from writing to the home, found by trying, since SQLite and a dead controller do not say. */
export function homeFault(home: Home): Trouble | undefined {
  let top = home.root;
  while (!existsSync(top)) top = dirname(top);
  if (top !== home.root) return refusalOf(home, top);
  for (const path of [top, ...readdirSync(top).map((name) => join(top, name))]) {
    const refusal = refusalOf(home, path);
    if (refusal) return refusal;
  }
  return lackOfRoom(home);
}
