import { test as base } from "vitest";
import { openForge } from "../../src/forges/open.ts";
import type { Clock } from "../../src/forges/rate-limit.ts";
import type { HostedRepo } from "../support/github/hosted-repo.ts";
import { addReview, found, nextId } from "../support/github/model.ts";
import { GitHubStandIn } from "../support/github/stand-in.ts";
import { cloneOf } from "./clone.ts";
import type { Rig } from "./contract.ts";

export const test = base.extend<{ hub: GitHubStandIn; repo: HostedRepo; clock: Clock; rig: Rig }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  hub: async ({}, use) => {
    const hub = await GitHubStandIn.start();
    await use(hub);
    await hub.close();
  },
  repo: ({ hub }, use) => use(hub.addRepo("Maintainer/Notes")),
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  clock: ({}, use) => {
    let now = Date.UTC(2026, 0, 1);
    const sleep = async (milliseconds: number) => {
      now += milliseconds;
    };
    return use({ now: () => now, sleep });
  },
  rig: async ({ hub, repo, clock }, use) => {
    const address = { kind: "github", url: hub.apiUrl, repo: repo.name.toLowerCase() } as const;
    const issue = (number: number) => found(repo.issues[number - 1]);
    await use({
      address,
      token: hub.token,
      forge: openForge(address, hub.token, clock),
      clone: await cloneOf(`${repo.url}.git`, hub.token),
      addIssue: async (title, body = "") => ({ repo: address.repo, number: repo.addIssue({ title, body }).number }),
      block: async ({ number }, by) => issue(number).blockedBy.push(issue(by.number)),
      visitorComments: async ({ number }, body) =>
        issue(number).comments.push({ id: nextId(), author: "visitor", body }),
      close: async (number) => Object.assign(issue(number), { state: "closed" }),
      setStatus: async (commit, name, state) =>
        repo.addCheck({ commit, name, outcome: state.toUpperCase(), isStatus: true }),
      require: async (names) => {
        repo.required.protection.push(...names);
        // What a branch requires is kept for this long.
        await clock.sleep(600_000);
      },
      review: async (number, author, path, body) => addReview(repo.pull(number), author, path, body),
      async fork() {
        const fork = hub.addRepo("forks/notes", repo);
        return { repo: fork.name, cloneUrl: `${fork.url}.git` };
      },
    });
  },
});
