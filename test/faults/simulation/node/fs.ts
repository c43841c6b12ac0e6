import { resolve } from "node:path";
import { entryAt, File, failure, fileAt, makeFolder, place, remove } from "../machine/disk.ts";
import { changingCall, systemCall } from "../machine/processes.ts";
import { below, perSeed } from "../world.ts";

export const constants = { X_OK: 1, W_OK: 2, R_OK: 4 };

/** By descriptor. The first three are each process's own. */
export const opened = perSeed(() => ({
  files: [undefined, undefined, undefined] as (File | undefined)[],
  positions: [] as number[],
}));

function toRead(path: string) {
  const running = systemCall();
  return path.startsWith("/") ? path : resolve(running.cwd, path);
}

function toChange(path: string) {
  changingCall();
  return toRead(path);
}

function existing(path: string) {
  const entry = entryAt(toRead(path));
  if (!entry) throw failure("ENOENT", path);
  return entry;
}

function statOf(entry) {
  const isFile = entry instanceof File;
  const [size, mtimeMs] = isFile ? [entry.bytes.length, entry.mtimeMs] : [0, 0];
  const kind = { isFile: () => isFile, isDirectory: () => !isFile, isSymbolicLink: () => false };
  return { size, mtimeMs, ctimeMs: mtimeMs, mode: 0o700, ...kind };
}

export const existsSync = (path: string) => entryAt(toRead(path)) !== undefined;
export const accessSync = (path: string) => void existing(path);
export const statSync = (path: string, { throwIfNoEntry = true } = {}) =>
  throwIfNoEntry || existsSync(path) ? statOf(existing(path)) : undefined;
export const lstatSync = statSync;
export const fstatSync = (file: number) => statOf(opened.files[file]);
export const statfsSync = () => ({ bavail: 2 ** 28, bsize: 4096 });
export const realpathSync = (path: string) => existing(path) && toRead(path);
realpathSync.native = realpathSync;

export function readdirSync(path: string, { withFileTypes = false } = {}) {
  return [...existing(path)].map(([name, entry]) => (withFileTypes ? { name, ...statOf(entry) } : name));
}

export function readFileSync(path: string | 0, encoding?: string) {
  if (path === 0) return systemCall().stdio[0].unread;
  const { bytes } = existing(path) as File;
  return encoding ? bytes.toString() : bytes;
}

export const writeFileSync = (path: string, text: string, { flag = "w" } = {}) =>
  fileAt(toChange(path)).write(text, { append: flag === "a" });
export const appendFileSync = (path: string, text: string) => writeFileSync(path, text, { flag: "a" });
export const copyFileSync = (from: string, to: string) => writeFileSync(to, readFileSync(from));
export const mkdirSync = (path: string) => void makeFolder(toChange(path));
export const rmSync = (path: string) => remove(toChange(path));
export const utimesSync = () => {};

export function mkdtempSync(prefix: string) {
  const path = `${prefix}${below(2 ** 32)}`;
  mkdirSync(path);
  return path;
}

export function renameSync(from: string, to: string) {
  place(toChange(to), existing(from));
  remove(toRead(from));
}

export function linkSync(from: string, to: string) {
  if (existsSync(to)) throw failure("EEXIST", to);
  place(toChange(to), existing(from));
}

export const openSync = (path: string, flag: string) =>
  opened.files.push(flag === "r" ? (existing(path) as File) : fileAt(toChange(path))) - 1;
export const closeSync = () => {};
export const writeSync = (file: number, text: string) => systemCall().stdio[file].write(text);

export function readSync(file: number, into: Buffer, offset = 0, length = into.length, position = null) {
  const from = position ?? opened.positions[file] ?? 0;
  const read = opened.files[file].bytes.copy(into, offset, from, from + length);
  opened.positions[file] = from + read;
  return read;
}

/** The product goes on without watches, as it must on a system that has none left. */
export function watch(path: string) {
  throw failure("ENOSPC", path);
}
