import { safeJson } from "../util/text.ts";
import { LAST_WORDS } from "./question.ts";
import type { CommandLine, Level } from "./setup.ts";

/**
 * The start of a script that runs inside an agent. It defines `callBee(payload)`, which starts
 * `bee hook run` and never throws, and `absorbing(hook)`.
 */
export function scriptPrelude(calls: readonly CommandLine[], level: Level): string {
  return `import { spawn } from "child_process";

const CALLS = ${safeJson(calls)};
const FOR_USER = ${level === "user"};
const LAST_WORDS = ${LAST_WORDS};
const TIMEOUT_MS = 10000;

// The agent loads both the user's copy of this file and a project's. Only the user's calls bee.
const USER_PLUGIN = Symbol.for("bee.userPlugin");
if (FOR_USER) globalThis[USER_PLUGIN] = true;

// Gives what a call printed, or undefined if it failed. The agent itself would wait for ever.
function run([program, ...args], payload) {
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      cwd: "/",
      env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" },
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    const end = (output) => {
      clearTimeout(timer);
      resolve(output);
    };
    const timer = setTimeout(() => {
      end("");
      child.kill("SIGKILL");
      child.stdout.destroy();
    }, TIMEOUT_MS);
    let stdout = "";
    child.on("error", () => end());
    child.on("close", (code) => end(stdout || (code === 0 ? "" : undefined)));
    child.stdout.setEncoding("utf8").on("data", (chunk) => stdout += chunk);
    child.stdin.on("error", () => {}).end(payload);
  }).catch(() => {});
}

// Gives the reply of the first call that works, or an empty object.
async function callBee(payload) {
  if (!FOR_USER && globalThis[USER_PLUGIN]) return {};
  try {
    for (const call of CALLS) {
      const reply = await run(call, JSON.stringify(payload));
      if (reply !== undefined) return { ...JSON.parse(reply) };
    }
  } catch {
    // No reply, or none that can be read.
  }
  return {};
}

// A hook that throws fails the prompt or the tool.
const absorbing = (hook) => (...args) => hook(...args).catch(() => {});
`;
}
