import assert from "node:assert/strict";
import { shellQuote } from "../../lib/util/text.ts";
import { COMMANDS } from "../../lib/commands/table.ts";
import { complete } from "../../lib/commands/completions.ts";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { test } from "../support/sandbox.ts";

/** Puts `bee` on PATH, and stores the rule a0000001 and the note a0000002. */
async function prepare(box) {
  const line = box.program.map(shellQuote).join(" ");
  Deno.chmodSync(box.write(`${box.folder}/bin/bee`, `#!/bin/sh\nexec ${line} "$@"\n`), 0o755);
  box.env.PATH = `${box.folder}/bin:${Deno.env.get("PATH")}`;
  box.write("some file.md");
  await box.seed(["Use tabs: $(touch ran)\nalways."], ["Port 5433."]);
}

// What is typed after `bee`, and what is offered.
const OFFERS = [
  ["ste", "steering"],
  ["--v", "--version"],
  ["hook r", "run rule"],
  ["hook rule sh", "show"],
  ["help memory e", "edit"],
  ["nonsense ", ""],
  ["rule add x --pri", "--priority"],
  ["rule add x --priority 1 --pri", ""],
  ["rule add x --scope se", "session"],
  ["budget --agent=g", "--agent=gemini"],
  ["rule show ", "a0000001"],
  ["rule show a0000001 ", ""],
  ["rule rm a0000001 ", ""],
  ["memory edit --layer shared ", "a0000002"],
  ["why a", "a0000001 a0000002"],
  ["config --global set caps.prompt.r", "caps.prompt.rules"],
  ["completions ", "bash zsh fish"],
  ["import ", "files"],
  ["steering --log ", "files"],
];

test("Commands, flags, values and ids are offered where they belong", async (box) => {
  await prepare(box);
  const workspace = openWorkspace({ cwd: box.repo, home: box.beeHome });
  for (const [line, expected] of OFFERS) {
    const offers = complete(COMMANDS, line.split(" "), workspace);
    assert.equal(
      offers === "files" ? offers : offers.map(([word]) => word).join(" "),
      expected,
      line,
    );
  }
  const { code, stderr } = await box.bee(["completions", "csh"]);
  assert.deepEqual([code, /bash, zsh, fish, not 'csh'/.test(stderr)], [2, true]);
});

test("Tab completes in a real bash", async (box) => {
  await prepare(box);
  // Each line is completed, then given to `echo` by way of Ctrl-A.
  const lines = ["rule sh\t\t", "budget --agent=ge\t", "export --format=\tm\t", "import so\t"];
  const keys = lines.map((line) => `bee ${line}\x01echo >>done \n`).join("");
  await box.must(["script", "-qec", "bash --norc -i", "/dev/null"], {
    stdin: `eval "$(bee completions bash)"\n${keys}exit\n`,
    env: { TERM: "dumb" },
  });
  assert.deepEqual(box.read("done").trimEnd().split("\n"), [
    "bee rule show a0000001",
    "bee budget --agent=gemini",
    "bee export --format=md",
    "bee import some file.md",
  ]);
  assert.throws(() => box.read("ran"));
}, Deno.build.os !== "linux");

const lacks = (shell) =>
  !new Deno.Command("sh", { args: ["-c", `command -v ${shell}`] }).outputSync().success;

test("Tab completes in a real zsh", async (box) => {
  await prepare(box);
  box.write(`${box.home}/.zshrc`, 'autoload compinit; compinit -u; eval "$(bee completions zsh)"');
  // zsh drops what is typed before its prompt, so its own terminal module waits for that.
  const script = `zmodload zsh/zpty; zpty shell 'PS1="ready>" zsh -di'
    zpty -r shell line '*ready>*'
    zpty -w shell $'bee rule sh\\t\\t\\x01echo >done \\x05; exit'
    zpty -r shell >/dev/null; cat done`;
  assert.equal(
    await box.must(["zsh", "-fc", script], { env: { TERM: "xterm" } }),
    "bee rule show a0000001\n",
  );
}, lacks("zsh"));

test("fish offers ids with their texts, and files", async (box) => {
  await prepare(box);
  const script =
    "bee completions fish | source; complete -C 'bee rule show '; complete -C 'bee import so'";
  assert.match(
    await box.must(["fish", "--no-config", "-c", script]),
    /^a0000001\tUse tabs: \$\(touch ran\) always\.\nsome file\.md/,
  );
}, lacks("fish"));
