import { expect, test } from "vitest";
import { scopeWithin } from "./addition.ts";

test.for([
  [["src/db/a.ts"], [["src/db/**"]], { scope: ["src/db/a.ts"] }],
  [["src/db/*.ts"], [["docs"], ["./src/", "!src/db/old.ts"]], { scope: ["src/db/*.ts", "!src/db/old.ts"] }],
  [["*.md"], [["*.md"]], { scope: ["*.md"] }],
  [[], [["a"], ["b"]], { scope: ["a", "b"] }],
  [["anything"], [["a"], []], { scope: ["anything"] }],
  [["src/dbx/a.ts"], [["src/db/**"]], { outside: "src/dbx/a.ts" }],
  [["src/db/../a.ts"], [["src/db/**"]], { outside: "src/db/../a.ts" }],
  [["src/**"], [["src/*.ts"]], { outside: "src/**" }],
  [["**"], [["src"]], { outside: "**" }],
])("%j within %j", ([wanted, approved, result]) => {
  expect(scopeWithin(wanted, approved)).toEqual(result);
});
