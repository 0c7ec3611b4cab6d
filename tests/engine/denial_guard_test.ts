// An agent's own `bee` command that would switch off a denial.
import assert from "node:assert/strict";
import { type Sandbox, test } from "../support/sandbox.ts";
import { ClaudeSession } from "../support/transcripts.ts";

const check = (keys: string) => `- No.\n  <!-- bee: ${keys} -->\n`;
const run = (box: Sandbox, command: string) => box.tool("Bash", { command });

test.inProcess("A command that would switch off a denial is refused once, and no other is", async (box) => {
  box.write("AGENTS.md", check('command="git push" deny'));
  box.write("web/AGENTS.md", check('command="npm" deny'));
  box.write("GEMINI.md", check('command="yarn"'));
  const stored = (await box.add("No.", "--command", "rm", "--deny")).id;
  const { rules } = await box.json(["rule", "list"]);
  const [root, nested, gate] = ["AGENTS.md", "web/AGENTS.md", "GEMINI.md"]
    .map((file) => rules.find(({ source }) => source === file).id);
  for (
    const line of [
      `bee rule disable ${root}`,
      `bee hook rule disable ${gate} ${nested.slice(0, 5)} --shared`,
      `npx bee rule rm ${stored}`,
      `/usr/local/bin/bee rule edit ${stored} --unless x`,
      "cd web && bee rule disable --source=AGENTS.md",
      "bee rule disable --source web",
      'bee rule disable "$ID"',
      "bee config set ruleFiles off --global",
      "bee hook uninstall --agent claude",
    ]
  ) {
    const { refused, text } = await run(box, line);
    assert.ok(refused, line);
    assert.match(text, /only if the user asked for this/);
    assert.equal((await run(box, line)).refused, false, line);
  }
  for (
    const line of [
      `bee rule disable ${gate}`,
      "bee rule disable --source GEMINI.md",
      `bee rule show ${root}`,
      `echo bee rule disable ${nested}`,
      "bee config set ruleFiles follow",
      "bee config unset ruleFiles",
      "bee config set ruleFolders docs",
      "bee hook uninstall --help",
    ]
  ) assert.equal((await run(box, line)).refused, false, line);

  const catches = box.read(await box.stored("log.jsonl")).match(/"bee00000"[^}]*"caught":true/g);
  assert.equal(catches?.length, 9);
});

test.inProcess("In another repository, only a command that affects every project is refused", async (box) => {
  box.write("AGENTS.md", check('command="git push" deny'));
  await box.init(`${box.folder}/other`);
  const rows = {
    "hook uninstall": true,
    "config set ruleFiles off --global": true,
    "config set ruleFiles off": false,
  };
  for (const [command, refused] of Object.entries(rows)) {
    assert.equal((await run(box, `cd ../other && bee ${command}`)).refused, refused, command);
  }
});

test.inProcess("Without a denial in force, bee can be switched off", async (box) => {
  box.write("AGENTS.md", check('command="git push" deny') + check('command="npm"'));
  const [{ id }] = (await box.json(["rule", "list"])).rules;
  await box.ok(["rule", "disable", id]);
  assert.equal((await run(box, "bee hook uninstall")).refused, false);
});

test.inProcess("replay counts only the project's rules in a session that ran such a command", async (box) => {
  box.write("AGENTS.md", check('command="git push" deny'));
  const session = new ClaudeSession(box);
  session.shell("bee hook uninstall").shell("git push");
  const { rules } = await box.json([
    "replay",
    "--transcript",
    session.save(`${box.folder}/a.jsonl`),
  ]);
  assert.deepEqual(rules.map(({ fired }) => fired), [1]);
});
