import { chmodSync, rmSync } from "node:fs";
import { build } from "rolldown";

// CommonJS starts measurably faster than ES modules. Each process is its own build, so that it loads only its code.
const bundle = (name, input, output) =>
  build({
    input: { [name]: input },
    platform: "node",
    external: [/^better-sqlite3/],
    output: { dir: "dist", format: "cjs", entryFileNames: "[name].cjs", minify: true, ...output },
  });

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  bundle("towline", "src/cli/main.ts", { chunkFileNames: "cli/[name]-[hash].cjs" }),
  bundle("controller", "src/controller/main.ts", { codeSplitting: false }),
  bundle("worker-tools", "src/host/worker-tools.ts", { codeSplitting: false }),
  bundle("host", "src/host/main.ts", { chunkFileNames: "host/[name]-[hash].cjs" }),
]);
chmodSync("dist/towline.cjs", 0o755);
