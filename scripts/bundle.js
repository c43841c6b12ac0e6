import { chmodSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

// Each file costs a quarter of a millisecond to load, so what nearly every command needs is in one.
const COMMON =
  /src\/(cli\/command|operations\/(context|operation|invoke)|store\/(projects|plans)|core\/(task|bytes|catalog))\.ts$/;

/** Bundles Towline's programs into `dir`. Only the crash sweep asks for `crashPoints`. */
export async function bundlePrograms(dir, { crashPoints = false } = {}) {
  // CommonJS starts measurably faster than ES modules. Each process is its own build, so that it loads only its code.
  const bundle = (name, input, output) =>
    build({
      cwd: fileURLToPath(new URL("..", import.meta.url)),
      input: { [name]: input },
      platform: "node",
      external: ["better-sqlite3", "bindings", /\.node$/],
      transform: { define: { "globalThis.CRASH_POINTS": String(crashPoints) } },
      output: { dir, format: "cjs", entryFileNames: "[name].cjs", minify: true, ...output },
    });

  await Promise.all([
    bundle("towline", "src/cli/main.ts", {
      chunkFileNames: "cli/[name]-[hash].cjs",
      codeSplitting: { groups: [{ name: "common", test: COMMON }] },
    }),
    bundle("controller", "src/controller/main.ts", { codeSplitting: false }),
    bundle("keeper", "src/controller/keeper-main.ts", { codeSplitting: false }),
    bundle("web", "src/http/main.ts", { codeSplitting: false }),
    bundle("worker-tools", "src/host/worker-tools.ts", { codeSplitting: false }),
    bundle("host", "src/host/main.ts", { chunkFileNames: "host/[name]-[hash].cjs" }),
  ]);
  chmodSync(join(dir, "towline.cjs"), 0o755);
}
