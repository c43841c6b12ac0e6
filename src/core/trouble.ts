import { shellWord } from "./text.ts";

/** A failure whose cause lies outside Towline. */
export interface Trouble {
  message: string;
  /** The command line that takes the cause away, to be run before what failed is tried again. */
  remedy?: string;
}

export function afterRemedy({ remedy }: Pick<Trouble, "remedy">, again: string): string {
  return remedy ? `${remedy} && ${again}` : again;
}

export function staleLock(path: string): Trouble {
  return {
    message: `git's lock ${path} is in the way; if no git is running there, remove it`,
    remedy: `rm -f ${shellWord(path)}`,
  };
}

export function movedProject(root: string): Trouble {
  const remedy = `towline init --moved-from ${shellWord(root)}`;
  return {
    message: `the repository is no longer at ${root}; move it back, or run \`${remedy}\` where it is now`,
    remedy,
  };
}
