import { describe, expect } from "vitest";
import { deliveryScenarios } from "../pulls/delivery.ts";
import { canRunGitea, giteaTest } from "./support/gitea.ts";

describe.runIf(canRunGitea())("on Gitea", () => {
  const test = giteaTest();
  deliveryScenarios(test);

  test("a branch's LFS files are pushed, although no hook runs", async ({ forge, towline, repo }) => {
    repo.git("lfs", "install");
    await forge.commitTo("main", { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" });

    const { tasks } = await towline.run(repo.plan({ run: "printf bytes > new.bin", tasks: ["a"] }), "--pr");

    expect(await forge.show("towline/p/a", "new.bin")).toContain("oid sha256:");
    expect(await (await fetch(`${forge.htmlUrl}/media/commit/${tasks[0].head}/new.bin`)).text()).toBe("bytes");
  });
});
