import { Git } from "../../../../src/git/git.ts";
import { noteWriting } from "../ledger.ts";
import { changingCall, systemCall } from "../machine/processes.ts";
import { pause } from "../machine/scheduler.ts";
import { between, strikes } from "../world.ts";
import { commandIn, REMOTE_URL, runGit } from "./commands.ts";

const WRITES_FILES = ["checkout", "clean", "add"];
const WRITES_REFS = ["init", "fetch", "push", "update-ref"];
const HUNG_UP = { code: 128, stdout: "", stderr: "fatal: the remote end hung up unexpectedly" };

/** All of `src/git` is real, down to the one method that would start the program. */
export function replaceGit() {
  Git.prototype.run = async function (args, { input, consume } = {}) {
    const name = commandIn(args);
    const isRemote = args.includes(REMOTE_URL);
    const caller = [...WRITES_FILES, ...WRITES_REFS].includes(name) ? changingCall() : systemCall();
    // A draft or a snapshot is staged in an index of its own.
    if (WRITES_FILES.includes(name) && !this.env.GIT_INDEX_FILE) noteWriting(caller, this.cwd);
    const isLost = isRemote && strikes("forge outage", 0.05, name);
    const result = isLost ? HUNG_UP : runGit(this.cwd, this.env, args, input);
    await pause(isRemote ? between(20, 300) : between(2, 25));
    if (isRemote && !isLost && strikes("lost forge reply", 0.15, name)) return HUNG_UP;
    consume?.(Buffer.from(result.stdout));
    return result;
  };
}
