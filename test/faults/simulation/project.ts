import { remote } from "./git/commands.ts";
import { Repository } from "./git/repository.ts";
import { makeFolder, put } from "./machine/disk.ts";
import { below, chance, pick } from "./world.ts";

export const PLAN = "plan";
export const PLAN_FILE = "/plans/plan.json";
export const users = Repository.at("/notes");
export const VARIABLES = { PATH: "/bin", HOME: "/user", TOWLINE_HOME: "/home", GITHUB_ENTERPRISE_TOKEN: "made-up" };

function install() {
  for (const path of ["/bin/claude", "/towline/towline.cjs", "/towline/controller.cjs", "/towline/host.cjs"])
    put(path, "");
  // The store is in memory, and Towline refuses an empty file in a home that has been used.
  put("/home/towline.db", "SQLite");
}

function makeRepository() {
  makeFolder(`${users.gitDir}/objects`);
  put(`${users.gitDir}/HEAD`, "ref: refs/heads/main");
  put(`${users.checkout}/README.md`, "Notes");
  users.index = users.files;
  remote.setRef("refs/heads/main", users.commit("Begin"));
}

/** Sets up a repository and a plan of two to four tasks, each of which needs some of those before it. */
export function makeProject() {
  install();
  makeRepository();
  const ids = ["a", "b", "c", "d"].slice(0, 2 + below(3));
  const plan = {
    maxParallel: 1 + below(3),
    layout: pick(["join", "join", "chain"]),
    timeout: "20s",
    keepAwake: false,
    checks: ["check"],
    agents: { script: { kind: "command", command: "agent" } },
    forge: { kind: "github", url: "https://forge.invalid/api/v3" },
    tasks: ids.map((id, index) => ({
      id,
      title: `Task ${id}`,
      agent: chance(0.6) ? "claude" : "script",
      needs: ids.slice(0, index).filter(() => chance(0.45)),
    })),
  };
  put(PLAN_FILE, JSON.stringify(plan));
  return { ...plan, publishes: chance(0.45) };
}

export type Project = ReturnType<typeof makeProject>;
