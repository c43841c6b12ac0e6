import { makeFolder, put, remove } from "../machine/disk.ts";
import { violate, wallClock } from "../world.ts";
import {
  ancestorsOf,
  differences,
  independent,
  mergeBases,
  mergedTree,
  objects,
  storeBlob,
  storeCommit,
  storeTree,
  treeOf,
} from "./objects.ts";
import { Repository } from "./repository.ts";

export const REMOTE_URL = "https://forge.invalid/acme/notes.git";
export const remote = new Repository("/forge/notes.git");

interface Call {
  repository: Repository;
  /** The arguments that are not flags. */
  words: string[];
  has(flag: string): boolean;
  value(flag: string): string | undefined;
  input: string;
  env: Record<string, string>;
}

const NO = { code: 1 };
const lines = (items: string[]) => items.map((item) => `${item}\n`).join("");
const records = (items: string[]) => items.map((item) => `${item}\0`).join("");

function rawDiff(from: string, to: string) {
  const [before, after] = [treeOf(from), treeOf(to)];
  const side = (text?: string) => (text === undefined ? ["000000", "0".repeat(40)] : ["100644", storeBlob(text)]);
  return differences(before, after).flatMap((name) => {
    const [[oldMode, oldId], [mode, id]] = [side(before.get(name)), side(after.get(name))];
    return [`:${oldMode} ${mode} ${oldId} ${id} ${after.has(name) ? "A" : "D"}`, name];
  });
}

/** Oldest first, as the commits were stored. */
function walk(repository: Repository, revisions: string[]) {
  const sides = revisions.flatMap((each) => (each.includes("..") ? `^${each}`.split("..") : each));
  const reached = (some: string[]) =>
    new Set(
      some.flatMap((each) => {
        const commit = repository.resolve(each.replace(/^\^|\^@$/g, ""));
        return [...ancestorsOf(commit)].filter((found) => found !== commit || !each.endsWith("^@"));
      }),
    );
  const [wanted, unwanted] = [false, true].map((not) => reached(sides.filter((each) => each.startsWith("^") === not)));
  return [...objects.commits.keys()].filter((commit) => wanted.has(commit) && !unwanted.has(commit));
}

/** Each answers only in the forms that Towline asks for. */
const COMMANDS: Record<string, (call: Call) => string | undefined | { code: number; stderr?: string }> = {
  init({ repository: { checkout }, has }) {
    const gitDir = has("--bare") ? checkout : `${checkout}/.git`;
    for (const folder of ["objects/info", "refs/heads"]) makeFolder(`${gitDir}/${folder}`);
    put(`${gitDir}/config`, "");
    put(`${gitDir}/HEAD`, "ref: refs/heads/towline-unborn");
  },
  config: ({ has, value }) => {
    if (value("--get-regexp") === "" && has("-z")) return records([`remote.origin.url\n${REMOTE_URL}`]);
    return has("--list") ? "" : NO;
  },
  var: () => "A user",
  remote: () => REMOTE_URL,
  grep: () => NO,
  stash: () => "",
  "ls-tree": () => "",
  "ls-files": () => "",
  worktree: () => records(["worktree /notes", "branch refs/heads/main"]),
  "symbolic-ref": ({ repository }) => repository.branch ?? NO,
  "rev-parse"({ repository, words, has }) {
    if (has("--show-toplevel")) return lines([repository.checkout, repository.gitDir]);
    const found = words.map((word) => repository.resolve(word));
    return found.every(Boolean) ? lines(found) : NO;
  },
  "for-each-ref"({ repository, words, value }) {
    const matches = (ref: string) => words.some((pattern) => `${ref}/`.startsWith(`${pattern}/`));
    const field = (ref: string, commit: string, name: string) =>
      ({ objectname: commit, refname: ref, "refname:lstrip=2": ref.split("/").slice(2).join("/") })[name] ?? "";
    const found = repository.refs().filter(([ref]) => matches(ref));
    return lines(found.map(([ref, id]) => value("--format").replace(/%\((.*?)\)/g, (_, name) => field(ref, id, name))));
  },
  "update-ref": ({ repository, words: [ref, commit] }) => void repository.setRef(ref, commit),
  fetch({ repository, words: [source, ...refspecs] }) {
    const from = source === REMOTE_URL ? remote : new Repository(source);
    for (const refspec of refspecs.filter((each) => !each.includes("*"))) {
      const [, force, name, ref] = /^(\+?)([^:]*):?(.*)$/.exec(refspec);
      const [commit, old] = [from.resolve(name), ref && repository.ref(ref)];
      if (!commit) return { code: 128, stderr: `couldn't find remote ref ${name}` };
      if (old && !force && !ancestorsOf(commit).has(old)) return { code: 1, stderr: "[rejected] (non-fast-forward)" };
      if (ref) repository.setRef(ref, commit);
    }
  },
  "ls-remote": ({ words: [, ref] }) => (remote.ref(ref) ? `${remote.ref(ref)}\t${ref}\n` : ""),
  push({ words: [, refspec], value }) {
    const [commit, ref] = refspec.split(":");
    const old = remote.ref(ref);
    if (!commit) return void remove(`${remote.gitDir}/${ref}`);
    if (value("--force-with-lease") !== undefined) violate("no forced push", refspec);
    if (old && !ancestorsOf(commit).has(old)) return { code: 1, stderr: "[rejected] (non-fast-forward)" };
    remote.setRef(ref, commit);
  },
  "merge-base"({ repository, words, has }) {
    const commits = words.map((word) => repository.resolve(word));
    if (!commits.every(Boolean)) return { code: 128, stderr: "not a valid commit" };
    if (has("--is-ancestor")) return ancestorsOf(commits[1]).has(commits[0]) ? "" : NO;
    if (has("--independent")) return lines(independent(commits));
    return lines(mergeBases(commits[0], commits[1]).slice(0, has("--all") ? undefined : 1));
  },
  "merge-tree": ({ words: [ours, theirs] }) => records([storeTree(mergedTree(ours, theirs))]),
  "commit-tree": ({ repository, words, input, env }) =>
    storeCommit(
      repository.resolve(words.at(-1)),
      words.slice(0, -1).map((word) => repository.resolve(word)),
      input,
      env.GIT_COMMITTER_DATE ?? Math.floor(wallClock() / 1000),
    ),
  "diff-tree"({ words: [from, to], has }) {
    const counts = has("--numstat") ? differences(treeOf(from), treeOf(to)).map((name) => `1\t0\t${name}`) : [];
    return records([...rawDiff(from, to), ...counts]);
  },
  diff({ repository, words: [from, to], has }) {
    if (!has("--cached")) return lines(rawDiff(from, to));
    return differences(treeOf(repository.ref("HEAD")), repository.index).length > 0 ? NO : "";
  },
  log({ repository, words, has }) {
    if (has("--walk-reflogs")) return "";
    const changes = (commit: string) => rawDiff(objects.commits.get(commit).parents[0], commit);
    return records(walk(repository, words).flatMap((commit) => [commit, ...changes(commit)]));
  },
  "rev-list"({ repository, words, has, input }) {
    if (has("--objects")) return "";
    const [revisions, paths] = input.split("--\n").map((part) => part.split("\n").filter(Boolean));
    const found = walk(repository, [...words, ...revisions]);
    if (has("--count")) return String(found.length);
    // Only a base that has moved has commits to be searched for a task's work.
    if (found.length > 0) violate("not simulated", `git rev-list with commits to list, for ${paths}`);
  },
  "cat-file"({ repository, input }) {
    const describe = (name: string) => {
      const [revision, path] = name.split(":");
      const text = path ? treeOf(repository.resolve(revision)).get(path) : objects.blobs.get(name);
      if (text !== undefined) return `${storeBlob(text)} blob ${text.length}\n${text}`;
      return !path && repository.resolve(name) ? `${repository.resolve(name)} commit 0\n` : `${name} missing`;
    };
    return lines(input.trimEnd().split("\n").map(describe));
  },
  status({ repository }) {
    const [head, { files, index, branch }] = [repository.ref("HEAD"), repository];
    const isTracked = (name: string) => index.has(name) || treeOf(head).has(name);
    return records([
      `# branch.oid ${head ?? "(initial)"}`,
      `# branch.head ${branch?.replace("refs/heads/", "") ?? "(detached)"}`,
      ...differences(treeOf(head), files).map((name) =>
        isTracked(name) ? `1 .M N... 0 0 0 0 0 ${name}` : `? ${name}`,
      ),
    ]);
  },
  add({ repository }) {
    repository.index = repository.files;
  },
  "write-tree": ({ repository }) => storeTree(repository.index),
  commit: ({ repository, input }) => repository.commit(input),
  checkout: ({ repository, words, has }) =>
    void repository.checkOut(repository.resolve(words.at(-1)), has("-B") ? words[0] : undefined),
  clean({ repository: { files, index, checkout } }) {
    for (const name of files.keys()) if (!index.has(name)) remove(`${checkout}/${name}`);
  },
};

export function commandIn(args: readonly string[]) {
  return args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
}

export function runGit(cwd: string, env: Record<string, string>, args: readonly string[], input = "") {
  const name = commandIn(args);
  const rest = args.slice(args.indexOf(name) + 1);
  const repository = env.GIT_DIR ? new Repository(env.GIT_DIR) : Repository.at(cwd, env.GIT_INDEX_FILE);
  if (name !== "init" && !repository.exists) return { code: 128, stdout: "", stderr: "fatal: not a git repository" };
  if (!COMMANDS[name]) violate("not simulated", `git ${args.join(" ")}`);
  const answer = COMMANDS[name]?.({
    repository,
    words: rest.filter((arg) => !arg.startsWith("-")),
    has: (flag) => rest.includes(flag),
    value: (flag) => rest.find((arg) => arg.startsWith(flag))?.slice(flag.length + 1),
    input,
    env,
  });
  return { code: 0, stdout: "", stderr: "", ...(typeof answer === "string" ? { stdout: answer } : answer) };
}
