import { perSeed, wallClock } from "../world.ts";

export class File {
  bytes = Buffer.alloc(0);
  mtimeMs = wallClock();

  write(text: string | Buffer, { append = false } = {}) {
    this.bytes = append ? Buffer.concat([this.bytes, Buffer.from(text)]) : Buffer.from(text);
    this.mtimeMs = wallClock();
  }
}

export type Folder = Map<string, File | Folder>;

/** `removals` counts whatever could have lost work, so that nobody need look for a loss in between. */
export const disk = perSeed(() => ({ root: new Map() as Folder, removals: 0 }));

/** With no stack, which would cost more than all else that the disk does. */
export const failure = (code: string, path: string) =>
  Object.assign(Object.create(Error.prototype), { code, message: `${code}: ${path}` });

export function entryAt(path: string) {
  let entry: File | Folder | undefined = disk.root;
  for (const name of path.split("/")) if (name) entry = entry instanceof Map ? entry.get(name) : undefined;
  return entry;
}

export function makeFolder(path: string) {
  let folder = disk.root;
  for (const name of path.split("/").filter(Boolean)) {
    if (!folder.has(name)) folder.set(name, new Map());
    folder = folder.get(name) as Folder;
  }
  return folder;
}

function split(path: string) {
  const at = path.lastIndexOf("/");
  return [path.slice(0, at), path.slice(at + 1)];
}

export function place(path: string, entry: File | Folder) {
  const [above, name] = split(path);
  const folder = entryAt(above);
  if (!(folder instanceof Map)) throw failure("ENOENT", path);
  folder.set(name, entry);
  return entry;
}

export function remove(path: string) {
  const [above, name] = split(path);
  const wasThere = (entryAt(above) as Folder | undefined)?.delete(name);
  if (wasThere && path.includes("/worktrees/")) disk.removals++;
}

export const fileAt = (path: string) => (entryAt(path) ?? place(path, new File())) as File;
export const textAt = (path: string) => (entryAt(path) as File | undefined)?.bytes?.toString();

export function put(path: string, text: string) {
  makeFolder(split(path)[0]);
  fileAt(path).write(text);
}
