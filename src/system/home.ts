import { mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

/** The path with its links resolved, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** In a launch's folder, beside one `<number>-<kind>.log` for each job. */
export const TRANSCRIPT = "transcript.log";

/** Where everything lives in a home. */
export class Home {
  readonly root: string;

  constructor(root: string) {
    this.root = realPath(resolve(root));
  }

  static of(env: NodeJS.ProcessEnv): Home {
    return new Home(env.TOWLINE_HOME || join(homedir(), ".towline"));
  }

  /** Logs can hold secrets, and whoever reaches a socket can run commands, so only the user may enter. */
  create(): void {
    for (const folder of ["sockets", "launches"]) mkdirSync(join(this.root, folder), { recursive: true, mode: 0o700 });
  }

  get store(): string {
    return join(this.root, "towline.db");
  }

  get backups(): string {
    return join(this.root, "backups");
  }

  get mirrors(): string {
    return join(this.root, "mirrors");
  }

  get settings(): string {
    return join(this.root, "towline.yaml");
  }

  get lock(): string {
    return join(this.root, "controller.lock");
  }

  get controllerLog(): string {
    return join(this.root, "controller.log");
  }

  /** The pid and start time of the last controller, for when it does not answer. */
  get controllerMark(): string {
    return join(this.root, "controller.pid");
  }

  /** Where a lead's drafts are saved. */
  get plans(): string {
    return join(this.root, "plans");
  }

  get timings(): string {
    return join(this.root, "timings");
  }

  /** Exists while the controller is stopped on purpose. */
  get stopMark(): string {
    return join(this.root, "controller.stopped");
  }

  /** Bundles and the like, on their way to or from another machine. */
  get transfers(): string {
    return join(this.root, "transfers");
  }

  /** All that `machine join` keeps. It is a home of its own, so that this one may have a controller too. */
  get joined(): Home {
    return new Home(join(this.root, "machine"));
  }

  /** In that home: what its hosts go by. */
  get lease(): string {
    return join(this.root, "lease.json");
  }

  get webLock(): string {
    return join(this.root, "web.lock");
  }

  get webLog(): string {
    return join(this.root, "web.log");
  }

  /** The dashboard's last port, and the hashes of the cookies that it has given out. */
  get webState(): string {
    return join(this.root, "web.json");
  }

  /** Relative to the home, because a socket's path is limited to about 100 bytes. */
  socket(name: string): string {
    return `sockets/${name}`;
  }

  launch(id: string): string {
    return join(this.root, "launches", id);
  }

  mirror(project: { id: number; name: string }): string {
    return join(this.mirrors, `${project.name}-${project.id}.git`);
  }

  get folders(): Folders {
    return foldersIn(this.root);
  }
}

/** Where a machine keeps one home's worktrees. */
export interface Folders {
  taskWorktree(task: { id: string; epoch: number }): string;
  checkWorktree(name: string): string;
}

export function foldersIn(root: string): Folders {
  return {
    taskWorktree: ({ id, epoch }) => join(root, "worktrees", epoch > 1 ? `${id}@${epoch}` : id),
    checkWorktree: (name) => join(root, "checks", name),
  };
}
