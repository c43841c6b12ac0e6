#!/usr/bin/env node
import { version } from "../../package.json";

const args = process.argv.slice(2);

// Answered before anything else is loaded.
if (args.length === 1 && ["--version", "-v", "-V"].includes(args[0] ?? ""))
  require("node:fs").writeSync(1, `${version}\n`);
else void import("./command.ts").then(({ runCommand }) => runCommand(args, version));
