import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findToken } from "./token.ts";

const github = { kind: "github", url: "https://api.github.com", repo: "acme/notes" } as const;
const enterprise = { ...github, url: "https://code.example/api/v3" };

test("each server gets only its own token, from a variable or else from gh", async () => {
  const PATH = mkdtempSync(join(tmpdir(), "towline-"));
  onTestFinished(() => rmSync(PATH, { recursive: true }));
  const env = { PATH, GH_TOKEN: "", GITHUB_TOKEN: "public" };

  expect(await findToken(github, env)).toBe("public");
  expect(await findToken(enterprise, env)).toBeNull();
  expect(await findToken(enterprise, { ...env, GH_ENTERPRISE_TOKEN: "own" })).toBe("own");
  expect(await findToken({ ...enterprise, kind: "gitea" }, env)).toBeNull();
  expect(await findToken({ ...enterprise, kind: "gitea" }, { ...env, GITEA_TOKEN: "own" })).toBe("own");

  writeFileSync(join(PATH, "gh"), '#!/bin/sh\necho "$*"\n', { mode: 0o755 });
  expect(await findToken(github, { PATH })).toBe("auth token --hostname github.com");
  expect(await findToken(enterprise, env)).toBe("auth token --hostname code.example");
  expect(await findToken({ ...github, url: "http://127.0.0.1:1/api/v3" }, env)).toBe("public");
  for (const named of [
    { GH_HOST: "code.example" },
    { GITHUB_API_URL: enterprise.url },
    { GITHUB_SERVER_URL: "https://code.example" },
  ])
    expect(await findToken(enterprise, { ...env, ...named })).toBe("public");
  expect(await findToken(enterprise, { ...env, GH_HOST: "other.example" })).not.toBe("public");
});
