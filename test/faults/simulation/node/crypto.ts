import { below } from "../world.ts";

export { createHash } from "node:crypto";

export const randomInt = below;
export const randomBytes = (length: number) => Buffer.from(Array.from({ length }, () => below(256)));
