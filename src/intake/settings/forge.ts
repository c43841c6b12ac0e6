import type { ForgeAddress } from "../../core/forge.ts";
import { FORGE_KINDS } from "../../core/forge-kinds.ts";
import { defineKeys, readKeys } from "../tree.ts";
import type { Reader } from "../values.ts";
import { choice, keyReader, parsed, readMapping } from "../values.ts";

export const FORGE_KEYS = defineKeys("a forge", ["kind", "url", "repo"], {
  advice: {
    type: 'Did you mean "kind"?',
    token: "The token comes from the environment, and is never written in a file.",
  },
});
const EXAMPLE = "{ kind: gitea, url: https://git.example.org/api/v1, repo: owner/name }";

const readKind = choice(FORGE_KINDS);

const readRoot = parsed(
  "the http or https address of the API's root, with no password in it",
  (text) => (/^https?:\/\/[^@\s]+$/i.test(text) && URL.canParse(text) ? text : undefined),
  () => "Write it as https://github.example.org/api/v3 or https://git.example.org/api/v1.",
);

const readRepo = parsed(
  "a repository's full name",
  (text) => (/^[\w.-]+\/[\w.-]+$/.test(text) ? text : undefined),
  () => "Write it as owner/name.",
);

export const readForge: Reader<Partial<ForgeAddress>> = (value, key, report) => {
  const mapping = readMapping(value, key, report, `${key}: ${EXAMPLE}`);
  if (!mapping) return undefined;
  const read = keyReader(readKeys(mapping, FORGE_KEYS, report), report);
  const [kind, url, repo] = [read("kind", readKind), read("url", readRoot), read("repo", readRepo)];
  return { ...(kind && { kind }), ...(url && { url }), ...(repo && { repo }) };
};

export const readPullNumber: Reader<number> = parsed(
  "a pull request's number",
  (text) => Number(/^#?([1-9]\d{0,8})$/.exec(text)?.[1]) || undefined,
  () => "Write it as pr: 12. To open pull requests, give --pr to `towline run`.",
);
