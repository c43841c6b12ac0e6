import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testFolder } from "../system/fixtures/folder.ts";
import { processTable } from "../system/process-table.ts";
import { identify } from "../system/process-tree.ts";
import { adoptOrVoid, claimLaunch, isFromThisBoot, isHostAlive } from "./claim.ts";
import { LAUNCH_FILES } from "./protocol.ts";

const claimOf = (pid) => ({ ...identify(pid), boot: processTable.bootId() });

function claimedWith(text) {
  const folder = testFolder();
  writeFileSync(join(folder, LAUNCH_FILES.claim), text);
  return folder;
}

test("recovery adopts a host that claimed first", () => {
  const folder = join(testFolder(), "launch");

  expect(claimLaunch(folder)).toBe(true);
  expect(adoptOrVoid(folder)).toEqual(claimOf(process.pid));
  expect(readdirSync(folder)).toEqual([LAUNCH_FILES.claim]);
});

test("no host starts under a launch that recovery claimed first", () => {
  const folder = testFolder();

  expect(adoptOrVoid(folder)).toBeNull();
  expect(claimLaunch(folder)).toBe(false);
  expect(adoptOrVoid(folder)).toBeNull();
});

test("a second host does not take a launch from the first", () => {
  const folder = claimedWith(JSON.stringify(claimOf(process.ppid)));

  expect(claimLaunch(folder)).toBe(false);
  expect(adoptOrVoid(folder)).toEqual(claimOf(process.ppid));
});

test("a claim that a power cut left empty voids the launch", () => {
  const folder = claimedWith("");

  expect(adoptOrVoid(folder)).toBeNull();
  expect(claimLaunch(folder)).toBe(false);
});

test("a host is alive only with the same boot, pid and start", () => {
  const own = claimOf(process.pid);
  const owners = [own, { ...own, start: "earlier" }, { ...own, boot: "another" }, null];

  expect(owners.map(isHostAlive)).toEqual([true, false, false, false]);
  expect(owners.map(isFromThisBoot)).toEqual([true, true, false, false]);
});
