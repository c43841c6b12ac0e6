import { chmodSync, rmSync } from "node:fs";
import { build } from "rolldown";
import { build as buildPage } from "vite";

// CommonJS starts measurably faster than ES modules. Each process is its own build, so that it loads only its code.
const bundle = (name, input, output) =>
  build({
    input: { [name]: input },
    platform: "node",
    external: ["better-sqlite3", "bindings", /\.node$/],
    output: { dir: "dist", format: "cjs", entryFileNames: "[name].cjs", minify: true, ...output },
  });

// Each file costs a quarter of a millisecond to load, so what nearly every command needs is in one.
const COMMON =
  /src\/(cli\/command|operations\/(context|operation|invoke)|store\/(projects|plans)|core\/(task|bytes|catalog))\.ts$/;

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  bundle("towline", "src/cli/main.ts", {
    chunkFileNames: "cli/[name]-[hash].cjs",
    codeSplitting: { groups: [{ name: "common", test: COMMON }] },
  }),
  bundle("controller", "src/controller/main.ts", { codeSplitting: false }),
  bundle("keeper", "src/controller/keeper-main.ts", { codeSplitting: false }),
  bundle("web", "src/http/main.ts", { codeSplitting: false }),
  buildPage({ root: "web", logLevel: "warn" }),
  bundle("worker-tools", "src/host/worker-tools.ts", { codeSplitting: false }),
  bundle("host", "src/host/main.ts", { chunkFileNames: "host/[name]-[hash].cjs" }),
]);
chmodSync("dist/towline.cjs", 0o755);
