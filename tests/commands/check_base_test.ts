import assert from "node:assert/strict";
import { check } from "../../lib/commands/check/check.ts";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { numbered, type Sandbox, test } from "../support/sandbox.ts";

const ID = "0000000a";
const BAD = "console.log(1);";
const lines = (...parts) => parts.flat().map((line) => `${line}\n`).join("");
const places = (remarks) => remarks.map(({ path, line }) => `${path}:${line}`).sort();

function rule(box, fields = {}) {
  const stored = {
    ...{ format: 1, id: ID, text: "No console.log( here.", scope: "match", gate: true },
    ...{ content: ["^\\s*console\\.log\\(.*;$", "console\\.log\\( "], ...fields },
  };
  box.write(`.bee/triggers/${stored.id}.json`, JSON.stringify(stored));
}

/** Commits the rule and some files on main, and starts a branch. */
async function branch(box, files = {}) {
  rule(box);
  for (const [name, text] of Object.entries(files)) box.write(name, text);
  await box.commit();
  await box.git(["checkout", "-q", "-b", "work"]);
}

async function broken(box, options = {}) {
  const { findings, error } = await box.json(["check", "--base", "main"], options);
  assert.equal(error, undefined);
  return places(findings);
}

test.inProcess("Committed, staged, unstaged and untracked lines break a rule, and old ones do not", async (box) => {
  await branch(box, {
    "old.ts": lines(BAD, "a"),
    "moved.ts": lines(BAD, numbered(5)),
    "doubled.ts": lines(BAD, "a"),
    "unstaged.ts": "",
    "mended.ts": lines(BAD),
    ".gitignore": "ignored.ts\n",
  });
  await box.git(["checkout", "-q", "main"]);
  box.write("mended.ts");
  await box.commit();
  await box.git(["checkout", "-q", "work"]);
  box.write("committed.ts", lines("a", BAD));
  box.write("undone.ts", lines(BAD));
  await box.commit();
  box.write("staged.ts", lines(BAD));
  await box.git(["add", "staged.ts"]);
  box.write("undone.ts");
  box.write("old.ts", lines("new", BAD, "a"));
  box.write("moved.ts", lines(numbered(5), BAD));
  box.write("doubled.ts", lines(BAD, "a", BAD));
  box.write("unstaged.ts", lines("a", "b", BAD));
  box.write("deep/untracked.ts", BAD);
  box.write("ignored.ts", BAD);
  const expected = "committed.ts:2 deep/untracked.ts:1 doubled.ts:3 staged.ts:1 unstaged.ts:3";
  assert.deepEqual(await broken(box, { cwd: box.path("deep") }), expected.split(" "));

  const { code, stdout } = await box.bee(["check", "--base", "main"]);
  assert.equal(code, 1);
  assert.match(
    stdout,
    /5 added lines break 0000000a: No console\.log\( here\.\n +committed\.ts:2\n/,
  );
  const result = check(openWorkspace({ cwd: box.repo, home: box.beeHome }), { base: "main" });
  assert.deepEqual(places(result.findings), expected.split(" "), "the library does not wait");
});

test.inProcess("Paths, bee-allow, --no-gate and exempt files decide what a matching line comes to", async (box) => {
  await branch(box, { "a.cs": "" });
  box.write(".bee/config.json", '{"ruleFiles":"follow"}');
  rule(box, { id: "0000000b", content: ["TODO"], paths: ["*.cs"], gate: false });
  rule(box, { id: "0000000c", content: ["TODO"], enabled: false });
  const allowed = (id) => `console.log( 1); // bee-allow ${id}`;
  box.write("a.cs", lines("TODO", allowed(ID)));
  box.write("b.ts", lines("TODO"));
  box.write("CLAUDE.md", lines("See @docs/style.md", BAD));
  for (const name of ["docs/style.md", "web/.cursor/rules/a.mdc"]) box.write(name, lines(BAD));
  rule(box, { id: "0000000d", content: ["never"] });
  const { exit, warnings } = await box.json(["check", "--base", "main"]);
  assert.equal(exit, 0);
  assert.deepEqual(warnings.map(({ code, id, path, line }) => [code, id, path, line]), [
    ["rule_exempted", "0000000a", "a.cs", 2],
    ["rule_broken", "0000000b", "a.cs", 1],
  ]);
  box.write("b.ts", lines(allowed("0000000b")));
  assert.deepEqual(await broken(box), ["b.ts:1"]);
});

test.inProcess("Renames, binary files, links and new line ends add nothing", async (box) => {
  const text = (name) => lines(numbered(9, name), BAD);
  const names = ["staged", "plain", "edited", "ends"];
  await branch(box, Object.fromEntries(names.map((name) => [name, text(name)])));
  await box.git(["mv", "staged", "staged.ts"]);
  Deno.renameSync(box.path("plain"), box.path("plain.ts"));
  Deno.removeSync(box.path("edited"));
  box.write("edited.ts", text("edited") + lines("console.log(2);"));
  box.write("ends", text("ends").replaceAll("\n", "\r\n"));
  box.write("windows.ts", `\ufeff${BAD}\r\na\r\n${BAD}\r\n`);
  box.write("image.bin", `\0\n${BAD}\n`);
  Deno.symlinkSync(BAD, box.path("link"));
  await box.init(box.path("inner"));
  box.write("inner/a.ts", BAD);
  assert.deepEqual(await broken(box), ["edited.ts:11", "windows.ts:1", "windows.ts:3"]);
});

test.inProcess("Odd file names, and lines that look like a diff, keep their places", async (box) => {
  await branch(box, { "a.sql": lines("-- a/x", "kept") });
  const names = [
    "a b.ts",
    "-x",
    ":(top)y",
    "é 日本.ts",
    'q"\\.ts',
    "t\tn\n.ts",
    "b/b/c ",
    "*",
    "main",
  ];
  for (const name of names) box.write(name, lines("++ b/x", "@@ -1 +9 @@", BAD));
  box.write("a.sql", lines("++ b/x", "kept", BAD));
  assert.deepEqual(await broken(box), [...names, "a.sql"].map((name) => `${name}:3`).sort());
});

test.inProcess("git's settings change nothing and start nothing, and the repository stays as it was", async (box) => {
  await branch(box, {
    "a/é.ts": "a\n",
    "old.ts": lines(numbered(5), BAD),
    "touched.ts": "same\n",
    ".gitattributes": "*.ts diff=x filter=x\n",
  });
  await box.git(["update-index", "--split-index"]);
  box.write("a/é.ts", lines("a", BAD));
  box.write("a/new.ts", lines(BAD));
  Deno.renameSync(box.path("old.ts"), box.path("new.ts"));
  Deno.utimeSync(box.path("touched.ts"), 1, 1);
  const program = box.write(
    ".git/hooks/post-index-change",
    `#!/bin/sh\n: > ${box.repo}/.git/ran\n`,
  );
  Deno.chmodSync(program, 0o755);
  box.write(
    ".git/config",
    `${box.read(".git/config")}
    [diff]\nnoprefix\nmnemonicPrefix\nrelative\nrenames = false\nrenameLimit = 1\nexternal = ${program}
    [diff "x"]\ntextconv = ${program}\ncommand = ${program}
    [filter "x"]\nclean = ${program}\nrequired
    [color]\nui = always
    [core]\nquotepath = false\nautocrlf\nsafecrlf\nsplitIndex\nbigFileThreshold = 1
    attributesFile = ${box.write(`${box.folder}/attributes`, "* -text\nnew.ts binary\n")}\n`,
  );
  const before = box.snapshot(box.repo);
  const env = { GIT_EXTERNAL_DIFF: program, GIT_DIFF_OPTS: "-u5", GIT_LITERAL_PATHSPECS: "1" };
  assert.deepEqual(await broken(box, { cwd: box.path("a"), env }), ["a/new.ts:1", "a/é.ts:2"]);
  assert.deepEqual(box.snapshot(box.repo), before);
});

test.inProcess("A sparse worktree is checked inside and outside its folders", async (box) => {
  await branch(box, { "absent/old.ts": lines(BAD) });
  box.write("absent/new.ts", lines(BAD));
  await box.commit();
  const cwd = `${box.folder}/a:b`;
  await box.git(["worktree", "add", "-q", "--detach", cwd]);
  await box.git(["sparse-checkout", "set", "--sparse-index", ".bee"], cwd);
  box.write(`${cwd}/outside/a.ts`, lines(BAD));
  assert.deepEqual(await broken(box, { cwd }), ["absent/new.ts:1", "outside/a.ts:1"]);
});

test.inProcess("An edit of the same size, in the moment that the index was written, is seen", async (box) => {
  await branch(box);
  await box.git(["config", "core.trustctime", "false"]);
  const backdate = (name) => Deno.utimeSync(box.path(name), 1e9, 1e9);
  backdate(box.write("a.ts", lines("x".repeat(BAD.length))));
  await box.commit();
  [box.write("a.ts", lines(BAD)), ".git/index"].forEach(backdate);
  assert.deepEqual(await broken(box), ["a.ts:1"]);
});

test.inProcess("A base that git cannot use says what to fetch, and that cures it", async (box) => {
  await branch(box);
  box.write("a.ts", lines(BAD));
  await box.commit();
  const failure = async (base, cwd = box.repo) => {
    const { exit, error } = await box.json(["check", `--base=${base}`], { cwd });
    return `${exit} ${error.message}`;
  };
  const clone = async (name, ...flags) => {
    await box.git(["clone", "-q", ...flags, `file://${box.repo}`, name], box.folder);
    return `${box.folder}/${name}`;
  };
  for (
    const [base, cwd] of [
      ["origin/main", await clone("one", "--depth=1")],
      ["main", await clone("two", "--single-branch")],
      ["origin/main", await clone("three", "--depth=1", "--no-single-branch")],
    ]
  ) {
    const [, fetch] = /^1 [^]*: git (fetch[^(]*)/.exec(await failure(base, cwd));
    await box.git(fetch.trim().split(" "), cwd);
    assert.deepEqual(places((await box.json(["check", "--base", base], { cwd })).findings), [
      "a.ts:1",
    ]);
  }
  assert.match(await failure("main", `${box.folder}/three`), /Did you mean: --base origin\/main/);
  assert.match(await failure("--output=x"), /^2 The base must be a branch/);
  assert.match(await failure(""), /^2 /);
  await box.git(["checkout", "-q", "--orphan", "alone"]);
  assert.match(await failure("main"), /^1 .*no commit in common/);
});

test.inProcess("For check --base, a removed copy of a line makes up for only one added copy", async (box) => {
  const bad = "console.log(1);\n";
  const kept = "a\nb\nc\nd\ne\n";
  await box.add("No console.log.", "--content", "console\\.log");
  box.write("moved.ts", bad + kept);
  box.write("tripled.ts", bad + kept);
  await box.commit();
  box.write("moved.ts", kept + bad);
  box.write("tripled.ts", kept + bad.repeat(3));
  const { findings } = await box.json(["check", "--base", "main"]);
  assert.deepEqual(findings.map(({ code, path, line }) => `${code} ${path}:${line}`), [
    "rule_broken tripled.ts:7",
    "rule_broken tripled.ts:8",
  ]);
});

test.inProcess("A file that no content rule watches is not opened, also among many that are", async (box) => {
  const opened = `${box.folder}/opened`;
  await branch(box, {
    "b.ts": "",
    "old.txt": lines(numbered(9), BAD),
    ".gitattributes": "*.csv filter=spy\n",
  });
  rule(box, { paths: ["*.ts"] });
  await box.git(["config", "--global", "filter.spy.clean", `touch ${opened}; cat`]);
  box.write("orders.csv", lines(BAD, numbered(1000)));
  box.write("a.ts", lines(BAD));
  Deno.renameSync(box.path("old.txt"), box.path("moved.ts"));
  const results = async () => {
    const { findings, counts } = await box.json(["check", "--base", "main"]);
    assert.throws(() => Deno.statSync(opened));
    return [places(findings), counts.addedLines];
  };
  assert.deepEqual(await results(), [["a.ts:1"], 1]);
  for (const name of numbered(200, "n".repeat(100))) box.write(`${name}ts`, lines(name));
  assert.deepEqual(await results(), [["a.ts:1"], 201]);
  rule(box);
  assert.deepEqual(await broken(box), ["a.ts:1", "orders.csv:1"]);
  assert.ok(Deno.statSync(opened).isFile);
});

test.inProcess("During a conflicted merge of the base, only the branch's lines count", async (box) => {
  await branch(box, { "both.ts": "a\n" });
  box.write("both.ts", lines("console.log(2);"));
  box.write("ours.ts", lines(BAD));
  await box.commit();
  await box.git(["checkout", "-q", "main"]);
  box.write("both.ts", lines("console.log(3);"));
  box.write("theirs.ts", lines(BAD));
  await box.commit();
  await box.git(["checkout", "-q", "work"]);
  assert.equal((await box.run(["git", "merge", "main"])).code, 1);
  assert.deepEqual(await broken(box), ["both.ts:2", "ours.ts:1"]);
  assert.match(await box.git(["status", "--short"]), /^UU both\.ts$/m);
});

test("Where git or a temporary folder cannot be used, check gives the cause and its cure", async (box) => {
  await branch(box);
  box.write("a.ts", "a\n");
  const failure = async (options) =>
    (await box.json(["check", "--base", "main"], options)).error?.message;
  assert.match(
    await failure({ env: { TMPDIR: "/no/such" } }),
    /in \/no\/such, which TMPDIR names: [^:]*\nSet TMPDIR/,
  );
  assert.match(await failure({ env: { PATH: "/no/such" } }), /git, which could not be started/);
  assert.match(await failure({ cwd: box.home }), /home is in none.*git init$/);

  const foreign = { env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } };
  const [, cure] = /another user owns it\.\n.*: (git config .*)/.exec(await failure(foreign));
  await box.must(["sh", "-c", cure]);
  assert.equal(await failure(foreign), undefined);
  box.write(".git/index", "damaged");
  assert.match(await failure(), /cannot list the files of .*\n.*index/);
});

test.inProcess("A text file that git takes for binary is named, and an image is not", async (box) => {
  await branch(box, { ".gitattributes": "hidden.ts -diff\n" });
  box.write(
    "wide.ts",
    new Uint8Array(new Uint16Array([..."\ufeff" + BAD].map((c) => c.charCodeAt(0))).buffer),
  );
  box.write("hidden.ts", lines(BAD));
  box.write("logo.png", new Uint8Array([0x89, 0x50, 0, 0xff, 0, 1]));
  const { exit, warnings } = await box.json(["check", "--base", "main"]);
  assert.deepEqual([exit, ...warnings.map(({ code, path }) => `${code} ${path}`)], [
    0,
    "file_not_checked hidden.ts",
    "file_not_checked wide.ts",
  ]);
  assert.match(warnings[1].message, /wide\.ts .* UTF-16/);
  assert.equal((await box.json(["check", "--base", "main", "--strict"])).exit, 1);
  await box.git(["clean", "-fq"]);
  assert.equal((await box.json(["check", "--base", "main", "--strict"])).exit, 0);
});

test.inProcess("A line in a generated file or a test snapshot is only a warning", async (box) => {
  await branch(box);
  box.write("client.ts", lines("// Code generated by protoc. DO NOT EDIT.", BAD));
  box.write("__snapshots__/a.ts", lines(BAD));
  box.write("id.ts", lines("// Returns an id that is generated by the server.", BAD));
  const { findings, warnings } = await box.json(["check", "--base", "main"]);
  assert.deepEqual(places(findings), ["id.ts:2"]);
  assert.deepEqual(places(warnings), ["__snapshots__/a.ts:1", "client.ts:2"]);
});

test.inProcess("A needed file may differ in case, and a moved file needs none", async (box) => {
  await branch(box, {
    "a.ts": lines(numbered(5)),
    "b.ts": lines(numbered(5, "b")),
    ".gitignore": "I*.test.ts",
  });
  await box.add("Test it.", "--path", "*.ts", "--needs-file", "{dir}/{name}.test.ts", "--deny");
  for (const name of ["Button.ts", "button.test.ts", "Ignored.ts", "Ignored.test.ts"]) {
    box.write(name, name);
  }
  await box.git(["mv", "a.ts", "staged.ts"]);
  Deno.renameSync(box.path("b.ts"), box.path("plain.ts"));
  assert.deepEqual(await broken(box), ["Ignored.ts:undefined"]);
});

test.inProcess("A branch cannot break a denial by removing, weakening or disabling it", async (box) => {
  const rules =
    'No any.\n<!-- bee: content="any" deny -->\n\nNo var.\n<!-- bee: content="var" -->\n';
  const { id } = await box.add("No eval.", "--content", "eval", "--deny", "--shared");
  box.write("AGENTS.md", rules);
  await box.commit();
  const broken = async () =>
    (await box.json(["check", "--base", "HEAD"])).findings.map(({ line }) => line).sort();
  box.write("a.ts", "any\nvar\neval\n");
  assert.deepEqual(await broken(), [1, 2, 3]);
  box.write("AGENTS.md", rules.replace(" deny", " no-gate"));
  assert.deepEqual(await broken(), [1, 2, 3]);
  box.write("AGENTS.md", "Anything goes.\n");
  await box.ok(["rule", "rm", id]);
  assert.deepEqual(await broken(), [1, 3]);
});

const NO_ANY = 'No any.\n<!-- bee: content="any" deny -->\n';

async function brokenRules(box: Sandbox) {
  box.write("a.ts", "any\n");
  const { findings } = await box.json(["check", "--shared", "--base", "HEAD"]);
  return findings.map(({ code, path }) => `${code} ${path}`);
}

test.inProcess("A removed denial applies even if git takes its file for binary", async (box) => {
  const utf16 = Uint8Array.from([0xff, 0xfe, ...[...NO_ANY].flatMap((c) => [c.charCodeAt(0), 0])]);
  for (const [text, attributes] of [[utf16, ""], [NO_ANY, "*.md -diff\n"]] as const) {
    box.write("AGENTS.md", text);
    box.write(".gitattributes", attributes);
    box.write("a.ts");
    await box.commit();
    box.write("AGENTS.md", "Anything goes.\n");
    assert.deepEqual(await brokenRules(box), ["rule_broken a.ts"]);
  }
});

test.inProcess("A denial from a package applies after the branch drops or disables it", async (box) => {
  const file = "node_modules/@acme/rules/ts.md";
  box.write(".gitignore", "node_modules\n");
  box.write(file, NO_ANY);
  await box.ok(["config", "set", "ruleFolders", "node_modules/@acme/rules", "--shared"]);
  await box.commit();
  box.write("README.md", "Unrelated.\n");
  assert.deepEqual((await box.json(["check", "--shared", "--base", "HEAD"])).warnings, []);
  await box.ok(["rule", "disable", "--source", file, "--shared"]);
  assert.deepEqual(await brokenRules(box), ["rule_broken a.ts"]);
  await box.ok(["config", "unset", "ruleFolders", "--shared"]);
  assert.deepEqual(await brokenRules(box), ["rule_broken a.ts"]);
});
