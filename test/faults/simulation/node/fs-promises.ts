import { pause } from "../machine/scheduler.ts";
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from "./fs.ts";

const later =
  (call) =>
  (...args) =>
    pause(1).then(() => call(...args));

export const lstat = later(lstatSync);
export const mkdir = later(mkdirSync);
export const readdir = later(readdirSync);
export const readFile = later(readFileSync);
export const rm = later(rmSync);
