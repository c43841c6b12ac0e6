import { pause } from "../machine/scheduler.ts";

export const setTimeout = (delay: number, value?: unknown) => pause(Math.max(delay, 1)).then(() => value);
