// npm's `prepare` step: builds dist/bee.js and the library.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import process from "node:process";

/** @param {string} command */
function run(command) {
  // Output goes to stderr, because callers of `npm pack` read its stdout.
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// A global install from a git URL leaks its --global into the nested install, which then leaves
// this folder without dependencies.
if (!existsSync("node_modules/globrex")) {
  run("npm install --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund");
}
run("npm run -s build");
run("npm run -s build:library");
