// Most tests run bee in process. These take each command through the built script, and hold the two
// ways of running against each other.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { COMMANDS } from "../lib/commands/table.ts";
import { IN_PROCESS, REAL_PROCESS, ROOT, test } from "./support/sandbox.ts";

const START = JSON.stringify({ hook_event_name: "SessionStart", source: "startup" });

// The words, what the output must say, and whether the call can be repeated with the same output.
const TOUR = [
  ["init --agent claude", /Claude Code/],
  ["files", /AGENTS\.md/, "repeats"],
  ["suggest", /no new checks/, "repeats"],
  ["replay --command make", /session/, "repeats"],
  ["status", /1 rule file/],
  ["rule add Tabs.", /Added/],
  ["rule edit a0000001 --text Spaces.", /a0000001/],
  ["rule disable a0000001", /Disabled/],
  ["rule enable a0000001", /Enabled/],
  ["rule list", /Spaces\.[^]*Tabs\./, "repeats"],
  ["rule search tabs", /Tabs\./, "repeats"],
  ["rule show a0000001", /Spaces\./, "repeats"],
  ["memory add Kafka.", /Added/],
  ["memory edit a0000002 --text Valkey.", /a0000002/],
  ["memory list", /Valkey\./, "repeats"],
  ["memory search kafka", /Kafka\./, "repeats"],
  ["config set delivery fixed", /fixed/],
  ["hook install --agent codex", /Codex/],
  ["hook run", /Spaces\.[^]*Valkey\./, "repeats"],
  ["steering", /lower bound/, "repeats"],
  ["log", /Sent/, "repeats"],
  ["test cases.txt", /1 case passed/, "repeats"],
  ["budget", /tokens/, "repeats"],
  ["why a0000001", /session/, "repeats"],
  ["hook uninstall --agent codex", /Codex/],
  ["doctor", /Claude Code/],
  ["import AGENTS.md", /1 added/],
  ["export", /Keep functions short\./, "repeats"],
  ["check", /rules/, "repeats"],
  ["completions bash", /complete /, "repeats"],
  ["rule rm a0000001", /Removed/],
  ["memory rm a0000002", /Removed/],
];

test("Every command works in the built script, and what only reads says the same in process", async (box) => {
  const isToured = ({ name }) => TOUR.some(([line]) => `${line} `.startsWith(`${name} `));
  assert.deepEqual(COMMANDS.filter((command) => !isToured(command)).map(({ name }) => name), []);
  box.write("AGENTS.md", "Keep functions short.\n");
  box.write("cases.txt", "allow $ ls\n");
  await box.seed(["Old."], ["Redis."]);
  for (const [line, expected, repeats] of TOUR) {
    const words = line.split(" ");
    const stdout = await box.ok(words, { stdin: START });
    assert.match(stdout, expected, `${line}\n${stdout}`);
    if (repeats) assert.equal(await box.ok(words, { stdin: START, ...IN_PROCESS }), stdout, line);
  }
});

test.inProcess("An error has the same words and exit code in process", async (box) => {
  for (const words of [["frobnicate"], ["rule", "show", "ffffffff"]]) {
    const real = await box.bee(words, REAL_PROCESS);
    assert.notEqual(real.code, 0);
    assert.deepEqual(await box.bee(words), real);
  }
});

test.inProcess("In process, bee and its git see only the sandbox's variables", async (box) => {
  assert.equal((await box.add("Mine.")).author, "global-author");
  const homeless = { env: { HOME: undefined, BEE_HOME: undefined } };
  assert.equal((await box.json(["rule", "add", "x"], homeless)).error.code, "no_home");
});

// Anything more would let a test in process reach the test runner's own HOME, folder or streams.
Deno.test("No file goes past the host to the process", () => {
  const direct = /\bDeno\.(env|cwd|chdir|stdin|stdout|stderr|Command|exit)\b/;
  const files = readdirSync(`${ROOT}/lib`, { recursive: true })
    .filter((path) =>
      path.endsWith(".ts") && direct.test(Deno.readTextFileSync(`${ROOT}/lib/${path}`))
    );
  assert.deepEqual(files.map((path) => basename(path)).sort(), ["host.ts"]);
});
