import { describe, expect, test } from "vitest";
import { read, summarize } from "./fixtures/forge.ts";
import { MEMBERS, NEEDS } from "./fixtures/forms.ts";
import { MESSY } from "./fixtures/messy.ts";
import { QUESTIONS, TRAPS } from "./fixtures/traps.ts";
import { UNTIDY } from "./fixtures/untidy.ts";

describe.each(Object.entries({ MEMBERS, NEEDS, TRAPS, QUESTIONS, MESSY, UNTIDY }))("%s", (_, cases) => {
  test.each(cases)("$name", async (tracker) => {
    const work = await read(tracker);
    const { graph, asks = "", ignored = expect.any(String) } = tracker;
    expect(summarize(work)).toEqual({ graph, asks, ignored });
    expect(await read({ ...tracker, body: tracker.body.replaceAll("\n", "\r\n") })).toEqual(work);
  });
});
