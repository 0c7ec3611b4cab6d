// Private rule files, the rule files of dependencies, and commands in another repository.
import assert from "node:assert/strict";
import { type Sandbox, test } from "../support/sandbox.ts";

const DENY = '- No generated files.\n  <!-- bee: path="gen/**" deny -->\n';
const NO_GIT = { PATH: "/nonexistent" };
const follow = (box: Sandbox) => box.ok(["config", "set", "ruleFiles", "follow"]);
let sessions = 0;

async function start(box: Sandbox, agent: string, more = {}, env = {}) {
  const payload = { hook_event_name: "SessionStart", session_id: `s${++sessions}`, ...more };
  return (await box.hook(payload, { agent, env })).text.match(/\b[A-Z]{6,}\b(?!\.)/g)?.sort() ?? [];
}

function write(box: Sandbox, file: string, options = {}) {
  const tool_input = { file_path: box.path(file), content: "x" };
  const call = { hook_event_name: "PreToolUse", tool_name: "Write", tool_input };
  return box.hook({ ...call, session_id: `s${++sessions}` }, options);
}

for (const [how, env] of [["with git", {}], ["without git", NO_GIT]] as const) {
  test(`Local and ignored rule files go to no other agent, ${how}`, async (box) => {
    box.write(".gitignore", "# mine\r\nmine.md\r\n[bad\r\n");
    box.write(".git/info/exclude", "/.roorules\n");
    box.write(`${box.home}/.config/git/ignore`, ".windsurfrules\n");
    box.write("CLAUDE.local.md", `LOCALS\n\n${DENY}`);
    box.write("GEMINI.md", "PUBLIC\n\n@docs/mine.md\n");
    box.write("docs/mine.md", "INCLUDED\n");
    box.write(".claude/rules/mine.md", "IGNORED\n");
    box.write(".roorules", "EXCLUDED\n");
    box.write(".windsurfrules", "GLOBALLY\n");
    await follow(box);
    assert.deepEqual(await start(box, "codex", {}, env), ["PUBLIC"]);
    const { text } = await box.hook(
      { hook_event_name: "SubagentStart", agent_id: "a", agent_type: "Explore" },
      { env },
    );
    assert.match(text, /LOCALS/);
    assert.doesNotMatch(text, /EXCLUDED/);
    assert.equal((await write(box, "gen/a", { env })).refused, true);
  });

  test(`Rule files in ignored and vendored folders are neither sent nor enforced, ${how}`, async (box) => {
    box.write(".gitignore", "/cache/\n");
    box.write("env/.gitignore", "*\n");
    const folders = ["vendor/x", "a/third_party", "env/lib/p", "cache", "own"];
    for (const folder of folders) box.write(`${folder}/.roorules`, DENY);
    for (const value of ["checks", "follow"]) {
      await box.ok(["config", "set", "ruleFiles", value]);
      for (const folder of folders) {
        const { text } = await write(box, `${folder}/gen/a`, { env });
        assert.equal(text !== "", folder === "own", `${value} ${folder}`);
      }
    }
  });
}

test("A file is private from the moment that it is ignored, unless git tracks it", async (box) => {
  box.write(".roorules", "TRACKED\n");
  await box.commit();
  box.write(".windsurfrules", "UNTRACKED\n");
  await follow(box);
  assert.deepEqual(await start(box, "codex"), ["TRACKED", "UNTRACKED"]);
  for (const file of [".gitignore", ".git/info/exclude", `${box.home}/.config/git/ignore`]) {
    box.write(file, ".*rules\n");
    assert.deepEqual(await start(box, "codex"), ["TRACKED"], file);
    box.write(file, "");
    assert.deepEqual(await start(box, "codex"), ["TRACKED", "UNTRACKED"], file);
  }
});

test.inProcess("Only its owner can enable a private file", async (box) => {
  box.write("CLAUDE.local.md", "LOCALS\n");
  await follow(box);
  await box.ok(["rule", "enable", "--source", "CLAUDE.local.md", "--shared"]);
  assert.deepEqual(await start(box, "codex"), []);
  await box.ok(["rule", "enable", "--source", "CLAUDE.local.md"]);
  assert.deepEqual(await start(box, "codex"), ["LOCALS"]);
});

test.inProcess("Enabling a team file does not share a private file that it includes", async (box) => {
  box.write(".gitignore", "mine.md\n");
  box.write("AGENTS.md", "Own.\n");
  box.write("CLAUDE.md", "PUBLIC\n\n@mine.md\n");
  box.write("mine.md", "SECRET\n");
  await follow(box);
  await box.ok(["rule", "enable", "--source", "CLAUDE.md"]);
  assert.deepEqual(await start(box, "codex"), ["PUBLIC"]);
  const { id } = (await box.json(["rule", "list", "--source", "mine.md"])).rules[0];
  const [{ cure }] = (await box.json(["why", id, "--agent", "codex"])).surfaces;
  assert.equal(cure, "bee rule enable --source mine.md");
  await box.ok(cure.split(" ").slice(1));
  assert.deepEqual(await start(box, "codex"), ["PUBLIC", "SECRET"]);
});

test.inProcess("A dependency's rules apply if the agent starts there, or ruleFolders names it", async (box) => {
  box.write("vendor/x/AGENTS.md", DENY);
  const refuses = async (launch: string) =>
    (await write(box, "vendor/x/gen/a", {
      cwd: box.path("vendor/x"),
      env: { CLAUDE_PROJECT_DIR: box.path(launch) },
    })).refused;
  assert.deepEqual([await refuses("."), await refuses("vendor/x")], [false, true]);
  assert.match(
    JSON.stringify((await box.json(["doctor"])).notes),
    /unread_check: vendor\/x\/AGENTS\.md:2: .* name the folder in ruleFolders/,
  );
  await box.ok(["config", "set", "ruleFolders", "vendor/x"]);
  assert.equal((await write(box, "gen/a")).refused, true);
});

test.inProcess("A nested repository's .bee counts unless it is vendored or ignored, and a worktree's always", async (box) => {
  box.write(".gitignore", "clones/\n.worktrees/\n");
  const rule = { id: "aaaaaaaa", text: "No.", paths: ["a.ts"], gate: true };
  for (const folder of ["vendor/x", "clones/x", "libs/x"]) {
    await box.init(box.path(folder), `git@example.com:acme/${folder}.git`);
    box.write(`${folder}/.bee/rules/aaaaaaaa.json`, JSON.stringify(rule));
    box.write(`${folder}/AGENTS.md`, DENY);
    for (const file of ["a.ts", "gen/a"]) {
      assert.equal((await write(box, `${folder}/${file}`)).refused, folder === "libs/x", folder);
    }
  }
  box.write("AGENTS.md", DENY);
  await box.git(["add", "AGENTS.md"]);
  await box.git(["commit", "-qm", "rules"]);
  await box.git(["worktree", "add", "-q", ".worktrees/b"]);
  assert.equal((await write(box, ".worktrees/b/gen/a")).refused, true);
});

test.inProcess("suggest leaves the files of dependencies alone", async (box) => {
  box.write("CLAUDE.md", "@vendor/y/rules.md\n");
  for (const file of ["vendor/x/AGENTS.md", "vendor/y/rules.md", "own/AGENTS.md"]) {
    box.write(file, "Never run `make clean`.\n");
  }
  const { suggestions } = await box.json(["suggest", "--write", "--all"]);
  assert.deepEqual(suggestions.map(({ source }) => source), ["own/AGENTS.md"]);
});

test.inProcess("A project's command checks stop at another repository, and global ones do not", async (box) => {
  await box.init(`${box.folder}/other`);
  await box.init(box.path("inner"));
  box.write("AGENTS.md", '- No.\n  <!-- bee: command="npm" deny -->\n');
  await box.add("No.", "--command", "git push", "--deny");
  await box.add("No.", "--command", "git clean", "--deny", "--global");
  const rows: [string, boolean][] = [
    ["cd ../other && git push", false],
    ["git -C ../other push", false],
    ["cd ../other && npm i", false],
    ["cd ../other && git clean", true],
    ["cd ../other && cd ../shop && git push", true],
    ["cd ../other/missing; git push", true],
    ["cd inner && git push", true],
    ["cd .. && npm i", true],
    ['cd "$X" && git push', true],
  ];
  for (const [command, refused] of rows) {
    assert.equal((await box.tool("Bash", { command })).refused, refused, command);
  }
});

test.inProcess("files, init, why and rule list name a private file, and files a vendored one", async (box) => {
  box.write("CLAUDE.local.md", "LOCALS\n");
  box.write("vendor/x/AGENTS.md", "THEIRS\n");
  const agents = ["--agent", "claude", "--agent", "codex"];
  assert.match(await box.ok(["init", "--dry-run", ...agents]), /git-ignored.*: CLAUDE\.local\.md/);
  await follow(box);
  await box.ok(["config", "set", "agents", "claude,codex"]);
  const { files, privateFiles, notRead } = await box.json(["files", ...agents]);
  assert.deepEqual(privateFiles, ["CLAUDE.local.md"]);
  assert.deepEqual(files.map(({ agents, lacks }) => [agents.codex, lacks]), [["private", {}]]);
  assert.deepEqual(notRead.map(({ source }) => source), ["vendor/x/AGENTS.md"]);
  const { rules: [{ id }], arrivals } = await box.json(["rule", "list"]);
  assert.equal(arrivals[id].codex, "private");
  assert.equal((await box.json(["why", id, "--agent", "codex"])).surfaces[0].reason, "private");
});
