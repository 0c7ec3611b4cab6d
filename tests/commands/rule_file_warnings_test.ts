// What `check`, `doctor` and `files` say about checks and rule files that do not work as they seem to.
import assert from "node:assert/strict";
import { test } from "../support/sandbox.ts";

const DENIAL = 'Never push.\n<!-- bee: command="git push" deny -->\n';
const places = (remarks) => remarks.map(({ code, source, line }) => [code, source, line]);
const ofCode = (remarks, wanted) => remarks.filter(({ code }) => code === wanted);

test.inProcess("A merge conflict in a file with checks fails check and doctor", async (box) => {
  box.write("AGENTS.md", `${DENIAL}<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n`);
  await box.commit();
  const { exit, findings } = await box.json(["check", "--shared"]);
  assert.deepEqual([exit, places(findings)], [1, [["bad_check", "AGENTS.md", 2]]]);
  const [{ message }] = ofCode((await box.json(["doctor"])).findings, "bad_check");
  assert.match(message, /No check in this file runs, because AGENTS.md:3 .*merge conflict/);
});

test.inProcess("A stored rule that never matches still opens, and is reported", async (box) => {
  const [id] = await box.seed([{ text: "No.", scope: "match", commands: ["rm\\s+-rf"] }]);
  assert.match(await box.ok(["rule", "list"]), new RegExp(id));
  assert.partialDeepStrictEqual((await box.json(["check"])).findings, [{ code: "bad_check", id }]);
  assert.equal(ofCode((await box.json(["doctor"])).findings, "bad_check").length, 1);
  for (const command of [["add", "No."], ["edit", id]]) {
    const { error } = await box.json(["rule", ...command, "--command", "^rm"]);
    assert.match(error.message, /as in a regular expression.*use \* for any text/);
  }
  await box.ok(["rule", "edit", id, "--command", "rm -r -f"]);
  assert.deepEqual((await box.json(["check"])).findings, []);
});

test.inProcess("command beside content is a warning", async (box) => {
  box.write("AGENTS.md", 'A.\n<!-- bee: command="git commit" content="Co-Authored-By" -->');
  const { warnings } = await box.json(["check"]);
  assert.deepEqual(places(warnings), [["mixed_triggers", "AGENTS.md", 2]]);
  assert.match(warnings[0].message, /each fire by themselves: every 'git commit' matches/);
  const added = await box.json(["rule", "add", "A.", "--command", "make", "--content", "x"]);
  assert.match(added.warnings.join(), /each fire by themselves/);
});

test.inProcess("A misnamed file and a skipped @file are listed, and lost checks are a warning", async (box) => {
  box.write("agents.md", DENIAL);
  box.write("AGENT.md", "Text.");
  box.write("docs/agents.md", "About agents.");
  box.write(".cursor/rules/a.md", DENIAL);
  box.write(".cline/rules/a.md", "See @docs/gone.md for more.");
  const { files, notRead } = await box.json(["files"]);
  assert.deepEqual([files, notRead].map((rows) => rows.map(({ source }) => source)), [
    [".cline/rules/a.md"],
    ["AGENT.md", "agents.md", ".cursor/rules/a.md", ".cline/rules/a.md:1"],
  ]);
  assert.match(notRead[0].reason, /rename it to AGENTS\.md/);
  assert.deepEqual(places((await box.json(["check"])).warnings), [
    ["unread_check", "agents.md", 2],
    ["unread_check", ".cursor/rules/a.md", 2],
  ]);
});

test.inProcess("Copies that have drifted are a warning, until one is switched off", async (box) => {
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  const text = "# Style\n- Indent with two spaces.\n- Keep lines under 80 columns.\n- Use pnpm.\n";
  const drifted = async (copy) => {
    box.write(".cursor/rules/x.mdc", `---\nalwaysApply: true\n---\n${copy}`);
    return ofCode((await box.json(["check"])).warnings, "drifted_copy");
  };
  box.write(".claude/rules/x.md", text);
  box.write(".claude/rules/y.md", text.replace("80", "120"));
  assert.deepEqual(await drifted("# Style\nWrite short commit messages, and sign them."), []);
  Deno.removeSync(box.path(".claude/rules/y.md"));
  assert.deepEqual(await drifted(text), []);
  const [{ message }] = await drifted(text.replace("80", "100"));
  const { files } = await box.json(["files"]);
  assert.partialDeepStrictEqual(files[1].warnings, [{ code: "drifted_copy", message }]);
  await box.ok(message.split(": bee ")[1].split(" "));
  assert.deepEqual(await drifted(text.replace("80", "100")), []);
});

test.inProcess("import and files agree on who loads AGENTS.md", async (box) => {
  box.write("AGENTS.md", "Use pnpm.");
  const names = { claude: "Claude Code", codex: "Codex CLI", gemini: "Gemini CLI" };
  for (const expected of [["claude", "codex"], ["codex"]]) {
    const { sources: [{ loadedBy }] } = await box.json(["import", "AGENTS.md", "--dry-run"]);
    const { files } = await box.json(["files", ...Object.keys(names).map((n) => `--agent=${n}`)]);
    const { agents } = files.find(({ source }) => source === "AGENTS.md");
    assert.deepEqual(Object.keys(names).filter((name) => agents[name] === "agent"), expected);
    assert.deepEqual(Object.keys(names).filter((name) => loadedBy.includes(names[name])), expected);
    box.write("CLAUDE.md", "Keep commits small.");
  }
});

test.inProcess("doctor names checks above the repository and in the user's home", async (box) => {
  const files = [`${box.folder}/AGENTS.md`, `${box.home}/.claude/CLAUDE.md`];
  for (const file of files) box.write(file, DENIAL);
  const notes = (await box.json(["doctor"])).notes.map(({ message }) => message).join("\n");
  for (const file of files) assert.ok(notes.includes(`unread_check: ${file}:2`), notes);
});

test.inProcess("The hook logs a bad check, and runs the others despite a byte that is not UTF-8", async (box) => {
  const text = `Café.\n<!-- bee: command="^rm" -->\n\n${DENIAL}`;
  box.write("AGENTS.md", Uint8Array.from(text, (char) => char.charCodeAt(0)));
  await box.start();
  assert.ok((await box.tool("Bash", { command: "git push" })).refused);
  assert.match(
    JSON.stringify((await box.json(["doctor"])).failures),
    /check at AGENTS\.md:2 could not be read/,
  );
});

test.inProcess("A check that its file's front matter switches off is a warning, until someone decides", async (box) => {
  box.write(".cursor/rules/git.mdc", `---\ndescription: Pushing\n---\n${DENIAL}`);
  const { warnings } = await box.json(["check"]);
  assert.deepEqual(places(warnings), [["unread_check", ".cursor/rules/git.mdc", 5]]);
  await box.ok(["rule", "disable", warnings[0].id]);
  assert.deepEqual((await box.json(["check"])).warnings, []);
  await box.ok(["rule", "enable", warnings[0].id]);
  assert.ok((await box.tool("Bash", { command: "git push" })).refused);
  assert.deepEqual((await box.json(["check"])).warnings, []);
});

test.inProcess("doctor names the checks in a skill and in a text file, but not an example", async (box) => {
  box.write("AGENTS.md", `${DENIAL}\n@rules.txt\n@docs/more.md\n`);
  for (const file of [".claude/skills/a/SKILL.md", "rules.txt", "docs/more.md"]) {
    box.write(file, DENIAL);
  }
  box.write("README.md", `~~~\n${DENIAL}~~~\n`);
  await box.commit();
  const notes = (await box.json(["doctor"])).notes.map(({ message }) => message).join("\n");
  assert.deepEqual(notes.match(/(?<=unread_check: )[^:]+/g), [
    ".claude/skills/a/SKILL.md",
    "rules.txt",
  ]);
});
