import { expect, test } from "vitest";
import { detectForge } from "./detect.ts";

const repo = "acme/notes";

test.each([
  "https://github.com/Acme/Notes.git",
  "https://user:secret@github.com/acme/notes/",
  "git@github.com:acme/notes.git",
  "github.com:acme/notes",
  "ssh://git@ssh.github.com:443/acme/notes.git",
])("%s is on GitHub", (remote) => {
  expect(detectForge(remote)).toEqual({ kind: "github", url: "https://api.github.com", repo });
});

test.each([
  ["git@code.example:acme/notes.git", "github", "https://code.example/api/v3"],
  ["git@acme.ghe.com:acme/notes.git", undefined, "https://api.acme.ghe.com"],
  ["ssh://git@code.example:2222/acme/notes.git", "gitea", "https://code.example/api/v1"],
  ["http://code.example:3000/git/acme/notes.git", "gitea", "http://code.example:3000/git/api/v1"],
] as const)("%s as %s has its API at %s", (remote, kind, url) => {
  expect(detectForge(remote, { kind })).toMatchObject({ url, repo });
});

test.each(["/srv/acme/notes.git", "../acme/notes", "file:///acme/notes", "https://github.com.example/acme/notes"])(
  "%s is on no known forge",
  (remote) => expect(detectForge(remote)).toBeNull(),
);

test("a setting needs no remote, and a bad one is refused", () => {
  const url = "http://127.0.0.1:1/api/v1";
  expect(detectForge(null, { url: `${url}/`, repo })).toEqual({ kind: "gitea", url, repo });
  expect(() => detectForge(null, { url, repo: "../user" })).toThrow("owner/name");
  expect(() => detectForge(null, { url: "https://a:b@code.example/api/v1", repo })).toThrow("no credentials");
});
