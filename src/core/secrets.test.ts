import fc from "fast-check";
import { expect, test } from "vitest";
import { redact, secretsInFile, secretsOf } from "./secrets.ts";

const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

test.each(["ANTHROPIC_API_KEY", "NPM_TOKEN", "PGPASSWORD", "DB_PASS", "SENTRY_DSN", "apiKey", "privateKey"])(
  "%s holds a secret",
  (name) => expect(secretsOf({ [name]: "a-long-value" })).toEqual(["a-long-value"]),
);

test.each(["PATH", "SSH_AUTH_SOCK", "GIT_AUTHOR_NAME", "KEYBOARD", "GOPRIVATE"])("%s holds none", (name) => {
  expect(secretsOf({ [name]: "a-long-value" })).toEqual([]);
});

test("a value short enough to be ordinary text is no secret", () => {
  expect(secretsOf({ USE_TOKEN: "true", TOKEN: undefined })).toEqual([]);
});

test.each([
  "API_KEY=s3cret-value",
  "export API_KEY='s3cret-value' # for tests",
  'PORT=3000\r\nAPI_KEY = "s3cret-value"\r\n',
  "EMPTY=\nAPI_KEY=s3cret-value",
  "OLD_KEY=\nPORT=3000\nAPI_KEY=s3cret-value",
  "database:\n  password: s3cret-value",
  '{\n  "token": "s3cret-value",\n  "name": "some-name"\n}',
  "//registry.example/:_authToken=s3cret-value",
])("the secret is found in the file %j", (text) => {
  expect(secretsInFile(text)).toEqual(["s3cret-value"]);
});

test("no secret is left, wherever it stands", () => {
  const secrets = fc.array(fc.string({ unit: fc.constantFrom(..."xy$&.*\n"), minLength: 6 }), { minLength: 1 });
  fc.assert(
    fc.property(secrets, fc.array(fc.tuple(fc.string(), fc.nat())), (values, parts) => {
      const redacted = redact(parts.map(([text, pick]) => text + values[pick % values.length]).join(""), values);
      for (const value of values) expect(redacted).not.toContain(value);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a secret that holds another goes whole", () => {
  expect(redact("<abcdef-ghi>", ["abcdef", "abcdef-ghi"])).toBe("<[redacted]>");
});

test.each([
  ["a GitHub token", `ghp_${"a1".repeat(18)}`],
  ["an Anthropic key", `sk-ant-${"a1-".repeat(12)}`],
  ["an AWS key id", `AKIA${"A1".repeat(8)}`],
  ["a private key", `${pem("BEGIN")}\nAAAA\nBBBB\n${pem("END")}`],
  [
    "a private key with headers",
    `${pem("BEGIN")}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\nAAAA\n${pem("END")}`,
  ],
])("%s is known by its shape", (_name, secret) => {
  expect(redact(`before ${secret} after`, [])).toBe("before [redacted] after");
});

test("a URL loses its password and nothing else", () => {
  expect(redact("postgres://app:hunter2@db/app redis://:hunter2@cache", [])).toBe(
    "postgres://app:[redacted]@db/app redis://:[redacted]@cache",
  );
});

test("ordinary text stays as it is", () => {
  const text = "http://localhost:3000/@me git@example.com:a/b.git npm_config_user_agent task-0123456789abcdef";

  expect(redact(text, [])).toBe(text);
});
