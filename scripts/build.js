import { rmSync } from "node:fs";
import { build as buildPage } from "vite";
import { bundlePrograms } from "./bundle.js";

rmSync("dist", { recursive: true, force: true });
await Promise.all([bundlePrograms("dist"), buildPage({ root: "web", logLevel: "warn" })]);
