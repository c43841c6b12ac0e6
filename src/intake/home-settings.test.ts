import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "./fixtures/folder.ts";
import { checkSettings, readHomeCap } from "./home-settings.ts";

const capOf = (text: string): number | undefined => readHomeCap(join(folderWith({ file: text }), "file"));

test("only a maxParallel that is written is a cap", () => {
  expect(capOf("max_parallel: 5")).toBe(5);
  expect(capOf("agent: codex")).toBeUndefined();
  expect(capOf("# nothing yet\n")).toBeUndefined();
  expect(readHomeCap(join(folderWith({}), "towline.yaml"))).toBeUndefined();
});

test.each(["maxParallel: 0", "maxParallel: [", "maxParalel: 2", "just text"])("%j is bad settings", (text) => {
  expect(() => capOf(text)).toThrow(expect.objectContaining({ code: "bad_settings" }));
});

test("checkSettings names each fault's place", () => {
  const source = { path: "/repo/towline.yaml", bytes: Buffer.from("agent: defined-elsewhere\ntasks: [a]") };
  expect(() => checkSettings(source, "/repo")).toThrow(
    /^towline.yaml:2:1: "tasks" is not a key of a settings file.\n {2}Move it to a plan file.$/,
  );
});

test.each(["tlsCert", "tlsKey"])("%s alone is refused", (key) => {
  expect(() => capOf(`nats: { url: tls://127.0.0.1, ${key}: a.pem }`)).toThrow('"tlsCert" and "tlsKey" go together.');
});
