// Followed rule files, through the hook.
import assert from "node:assert/strict";
import { Talk } from "../support/dialects.ts";
import { items, numbered, test } from "../support/sandbox.ts";

const marks = (text) => (text.text ?? text).match(/\bM_\w+/g)?.join(" ") ?? "";
const follow = (box, ...more) =>
  box.ok([
    "import",
    box.write(
      `${box.folder}/c.json`,
      JSON.stringify({
        rules: [],
        config: { project: { ruleFiles: "follow", ...Object.assign({}, ...more) } },
      }),
    ),
  ]);
const write = (box, files) => Object.entries(files).forEach((file) => box.write(...file));
const scoped = (key, glob, text) => `---\n${key}: "${glob}"\n---\n${text}`;
const ALWAYS = "---\nalwaysApply: true\n---\n";
/** A file of `count` sections of about 1,000 characters, each with its own mark. */
const long = (count, name = "M_") =>
  Array.from({ length: count }, (_, n) => `## Part ${n}\n${name}${n} ${"word ".repeat(196)}\n`)
    .join("\n");
const all = (count, name = "M_") => Array.from({ length: count }, (_, n) => name + n).join(" ");

const REPOSITORY = {
  "CLAUDE.md": "M_claude",
  "pkg/CLAUDE.md": "M_nested",
  "pkg/a.ts": "",
  ".claude/rules/ts.md": scoped("paths", "*.ts", "M_claude_ts"),
  ".cursor/rules/all.mdc": `${ALWAYS}M_cursor`,
  ".github/instructions/ts.instructions.md": scoped("applyTo", "**/*.ts", "M_github_ts"),
};

// What bee sends at the start, and then on a write, a read or a shell write of pkg/a.ts.
const EVERY = "M_claude_ts M_github_ts M_nested";
const GAPS = {
  claude: ["M_cursor", "M_github_ts", "M_github_ts", EVERY],
  codex: ["M_claude M_cursor", EVERY, EVERY, EVERY],
  gemini: ["M_claude M_cursor", EVERY, EVERY, EVERY],
  copilot: ["M_cursor", EVERY, "", EVERY],
  qwen: ["M_claude M_cursor", EVERY, EVERY, EVERY],
};

for (const [agent, expected] of Object.entries(GAPS)) {
  test.inProcess(`${agent} gets from bee what it does not load itself, once`, async (box) => {
    write(box, REPOSITORY);
    await follow(box);
    const sorted = (reply) => marks(reply).split(" ").sort().join(" ");
    const calls = [
      (talk) => talk.write("pkg/a.ts"),
      (talk) => talk.read("pkg/a.ts"),
      (talk) => talk.shell("echo > pkg/a.ts"),
    ];
    await Promise.all(calls.map(async (call, at) => {
      const talk = new Talk(box, agent);
      assert.deepEqual(
        [sorted(await talk.start()), sorted(await call(talk)), marks(await call(talk))],
        [expected[0], expected[at + 1], ""],
      );
    }));
  });
}

test.inProcess("Claude Code gets no text where it loads every file itself", async (box) => {
  write(box, REPOSITORY);
  for (const folder of [".cursor", ".github"]) {
    Deno.removeSync(box.path(folder), { recursive: true });
  }
  await follow(box, { delivery: "adaptive" });
  const talk = new Talk(box);
  const said = [await talk.start(), await talk.prompt("fix pkg/a.ts")];
  for (const line of ["wc pkg/a.ts", "cat pkg/a.ts", "echo > pkg/a.ts"]) {
    said.push((await talk.shell(line)).text);
  }
  assert.deepEqual([...said, (await talk.write("pkg/b.ts")).text].join(""), "");
  const explore = new Talk(box, "claude", { agent_id: "a", agent_type: "Explore" });
  assert.equal(marks(await explore.send({ hook_event_name: "SubagentStart" })), "M_claude");
  assert.equal(marks(await explore.read("pkg/a.ts")), "");
});

test.inProcess("A shell write brings Claude Code's rule, unless it has taken something for a read", async (box) => {
  write(box, { "pkg/CLAUDE.md": "M_pkg", "pkg/a.ts": "" });
  await follow(box);
  const earlier = [
    (talk) => talk.shell("head pkg/a.ts"),
    (talk) => talk.prompt("fix @pkg/a.ts#L2."),
    (talk) => talk.shell("cat pkg/a.ts | head"),
    (talk) => talk.prompt("fix pkg/a.ts (@pkg/a.ts)"),
  ];
  const sent = await Promise.all(earlier.map(async (call) => {
    const talk = new Talk(box);
    await call(talk);
    return marks(await talk.shell("echo > pkg/a.ts"));
  }));
  assert.deepEqual(sent, ["", "", "M_pkg", "M_pkg"]);
});

// The files of one folder, and what bee sends Claude, Codex, Gemini and Copilot at the start.
const MAIN_FILES = [
  [["CLAUDE.md", "AGENTS.md"], ["", "", "AGENTS.md", ""]],
  [["GEMINI.md", ".cursorrules"], ["GEMINI.md", "GEMINI.md", "", ""]],
  [["AGENTS.md", "AGENTS.override.md"], ["", "", "AGENTS.override.md", ""]],
  [
    ["CLAUDE.md", "CLAUDE.local.md", "QWEN.md"],
    ["", "CLAUDE.md", "CLAUDE.md", ""],
  ],
];

test.inProcess("An agent gets one main file a folder", async (box) => {
  await follow(box);
  for (const [files, expected] of MAIN_FILES) {
    for (const file of files) box.write(file, `From ${file}`);
    const sent = await Promise.all(
      ["claude", "codex", "gemini", "copilot"].map(async (agent) =>
        items(await new Talk(box, agent).start()).map((item) => item.slice(5)).join(" ")
      ),
    );
    assert.deepEqual(sent, expected, String(files));
    for (const file of files) Deno.removeSync(box.path(file));
  }
});

test.inProcess("A link, an @file or a copy is left to the agent too, and a pointer is not its text", async (box) => {
  write(box, {
    "AGENTS.md": "# Agents\n## Style\nM_style\n\n@docs/more.md\n",
    "docs/more.md": "M_more",
    ".cursor/rules/copy.mdc": `${ALWAYS}# Cursor\n## Style\nM_style\n## Own\nM_own`,
  });
  Deno.symlinkSync("AGENTS.md", box.path("CLAUDE.md"));
  await follow(box);
  const start = async (agent) => marks(await new Talk(box, agent).start());
  assert.deepEqual([await start("claude"), await start("codex"), await start("gemini")], [
    "M_own",
    "M_more M_own",
    "M_style M_more M_own",
  ]);
});

test.inProcess("The agent's settings decide what it loads", async (box) => {
  write(box, { "CLAUDE.md": "M_claude", "AGENTS.md": `${long(3)}` });
  await follow(box);
  write(box, {
    ".claude/settings.local.json": '{"claudeMdExcludes": ["**/CLAUDE.md", "AGENTS.md"]}',
    [`${box.home}/.codex/config.toml`]: "project_doc_max_bytes = 1_500\n",
    ".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}',
  });
  const start = async (agent) => marks(await new Talk(box, agent).start());
  assert.deepEqual([await start("claude"), await start("codex"), await start("gemini")], [
    "M_claude",
    "M_1 M_2",
    "",
  ]);
});

test.inProcess("A settings file that links out of the repository is not read", async (box) => {
  write(box, {
    "CLAUDE.md": "M_claude",
    ".claude/inside.json": '{"claudeMdExcludes": ["**/*.md"]}',
  });
  await follow(box);
  const outside = box.write(`${box.folder}/outside.json`, box.read(".claude/inside.json"));
  const sent = [];
  for (const target of ["inside.json", outside]) {
    await box.must(["ln", "-sf", target, ".claude/settings.json"]);
    sent.push(marks(await new Talk(box, "claude").start()));
  }
  assert.deepEqual(sent, ["M_claude", ""]);
});

test.inProcess("Started in a subfolder, an agent gets its files at once, wherever it goes later", async (box) => {
  write(box, { "pkg/CLAUDE.md": "M_pkg", "lib/AGENTS.md": "M_lib", "lib/a.ts": "" });
  await follow(box);
  const talk = new Talk(box, "codex", { cwd: box.path("pkg") });
  assert.equal(marks(await talk.start()), "M_pkg");
  talk.fields.cwd = box.path("lib");
  assert.deepEqual([marks(await talk.shell("ls")), marks(await talk.shell("cat a.ts"))], [
    "",
    "M_lib",
  ]);
});

test("A large file arrives whole and in order over the next calls, after a small one", async (box) => {
  write(box, { "CLAUDE.md": long(30), ".cursor/rules/small.mdc": `${ALWAYS}M_small` });
  await follow(box);
  const talk = new Talk(box, "codex");
  const blocks = [await talk.start()];
  assert.ok((await box.json(["steering"])).withheld.length > 0);
  blocks.push(await talk.prompt());
  blocks.push(
    ...(await Promise.all([1, 2, 3].map(() => talk.shell("ls")))).map(({ text }) => text).sort(),
  );
  assert.ok(blocks.every((text) => text.length <= 10_000));
  assert.match(marks(blocks[0] + blocks[1]), /^M_small M_0 M_1 .* M_15 /);
  assert.deepEqual(
    marks(blocks.join("\n")).split(" ").sort(),
    `M_small ${all(30)}`.split(" ").sort(),
  );
  assert.deepEqual((await box.json(["steering"])).withheld, []);
  assert.match(await talk.start("compact"), /M_small/);
});

test.inProcess("A package's rules that did not fit ride with calls that touch nothing", async (box) => {
  box.write("pkg/CLAUDE.md", long(15));
  await follow(box);
  const talk = new Talk(box, "codex");
  assert.equal(marks(`${(await talk.write("pkg/a.ts")).text}${await talk.prompt()}`), all(15));
});

test.inProcess("What is over caps.files.chars is named by file and lines, and stays withheld", async (box) => {
  box.write("CLAUDE.md", long(5));
  await follow(box, { "caps.files.chars": 3100 });
  const talk = new Talk(box, "codex");
  const block = await talk.start();
  assert.deepEqual([marks(block), await talk.prompt()], [all(3), ""]);
  assert.match(block, /\n\[bee\] .*Read them yourself: CLAUDE.md lines 10-14$/);
  const { withheld } = await box.json(["steering"]);
  assert.deepEqual(withheld.map(({ reason }) => reason), ["file-cap", "file-cap"]);
});

test.inProcess("Without a context they go out at the start and on writes, and the rest is named", async (box) => {
  write(box, { "CLAUDE.md": long(15), "pkg/CLAUDE.md": "M_pkg", "pkg/a.ts": "" });
  await follow(box);
  const talk = new Talk(box, "codex", { session_id: undefined });
  assert.match(await talk.start(), /M_8 [^M]*More rules.*: CLAUDE.md lines 28-44$/);
  assert.deepEqual(
    [await talk.prompt(), marks(await talk.read("pkg/a.ts")), marks(await talk.write("pkg/a.ts"))],
    ["", "", "M_pkg"],
  );
});

test.inProcess("Gemini gets them again after repeatEvery prompts", async (box) => {
  box.write("CLAUDE.md", "M_rule");
  await follow(box, { repeatEvery: 2 });
  const talk = new Talk(box, "gemini");
  const sent = [await talk.start(), await talk.prompt(), await talk.prompt(), await talk.prompt()];
  assert.deepEqual(sent.map(marks), ["M_rule", "", "M_rule", ""]);
});

test("An edit, a new file and a checkout count from the next call, whatever the cache", async (box) => {
  box.write("CLAUDE.md", "## A\nM_79\n## B\nM_same");
  await box.commit();
  await follow(box);
  const talk = new Talk(box, "codex");
  assert.equal(marks(await talk.start()), "M_79 M_same");
  box.write("CLAUDE.md", "## A\nM_80\n## B\nM_same");
  box.write(".cursor/rules/new.mdc", `${ALWAYS}M_new`);
  assert.equal(marks(await talk.prompt()), "M_new M_80");
  await box.git(["checkout", "CLAUDE.md"]);
  const fresh = async () => marks(await new Talk(box, "codex").start());
  assert.equal(await fresh(), "M_new M_79 M_same");
  for (const file of Object.keys(box.snapshot(`${box.beeHome}/cache`))) {
    box.write(file, box.read(file).replaceAll("M_same", "M_sane"));
  }
  assert.equal(await fresh(), "M_new M_79 M_same");
  Deno.removeSync(`${box.beeHome}/cache`, { recursive: true });
  box.write(`${box.beeHome}/cache`);
  assert.equal(await fresh(), "M_new M_79 M_same");
});

test.inProcess("An edit to a file that the agent loaded at its start is sent, and so is its undoing", async (box) => {
  box.write("CLAUDE.md", "## A\nM_79\n## B\nM_same");
  await follow(box);
  const talk = new Talk(box);
  const sent = [await talk.start()];
  for (const width of [100, 100, 79]) {
    box.write("CLAUDE.md", `## A\nM_${width}\n## B\nM_same`);
    sent.push(await talk.prompt());
  }
  box.write("CLAUDE.md", "## A\nM_120");
  assert.deepEqual([...sent, await talk.start("compact")].map(marks), [
    "",
    "M_100",
    "",
    "M_79",
    "",
  ]);
});

test.inProcess("The same text for another folder is another rule, and a copy for the same files is not", async (box) => {
  write(box, {
    "a/CLAUDE.md": "M_same",
    "b/CLAUDE.md": "M_same",
    ".cursor/rules/a.mdc": scoped("globs", "a/*", "M_same"),
    ".cursor/rules/c.mdc": scoped("globs", "c/*", "M_same"),
  });
  const { rules } = await box.json(["import", ".cursor/rules/c.mdc"]);
  await box.ok(["rule", "edit", rules[0].id, "--priority", "3"]);
  await follow(box);
  const talk = new Talk(box, "codex");
  const sent = [];
  for (const file of ["a/x", "a/y", "b/x", "c/x"]) sent.push(marks(await talk.write(file)));
  assert.deepEqual(sent, ["M_same", "", "M_same", "M_same"]);
  const { files } = await box.json(["files"]);
  assert.equal(files.find(({ source }) => source.endsWith("c.mdc")).agents.codex, "bee");
});

test.inProcess("A file in another worktree gets that worktree's rule files", async (box) => {
  box.write(".cursor/rules/a.mdc", scoped("globs", "src/**", "M_main"));
  await box.commit();
  await follow(box);
  for (const tree of [`${box.folder}/sibling`, box.path(".claude/worktrees/nested")]) {
    await box.git(["worktree", "add", "-q", tree]);
    box.write(`${tree}/.cursor/rules/a.mdc`, scoped("globs", "src/**", "M_there"));
    assert.equal(marks(await new Talk(box).write(`${tree}/src/a.ts`)), "M_there");
  }
});

test.inProcess("A fork has its parent's rules, a renamed import goes out once, and a failed read loads nothing", async (box) => {
  box.write(".cursor/rules/a.mdc", `${ALWAYS}M_always`);
  await box.ok(["import"]);
  Deno.renameSync(box.path(".cursor/rules/a.mdc"), box.path(".cursor/rules/b.mdc"));
  box.write(".claude/rules/p.md", scoped("paths", "src/**", "M_path"));
  await follow(box);
  assert.equal(marks(await new Talk(box).start()), "M_always");
  const fork = new Talk(box);
  const said = [
    await fork.start("fork"),
    await fork.read("src/new.ts"),
    await fork.shell("echo > src/new.ts"),
  ];
  assert.deepEqual(said.map(marks), ["", "", "M_path"]);
});

test.inProcess("An id survives a new title, and a new section of any depth", async (box) => {
  await follow(box);
  const ids = [];
  for (
    const text of ["# A\nx\n## B\ny", "# Z\nx\n## B\ny", "# A\nx\n## C\nz\n## B\ny\n# Later\nw"]
  ) {
    box.write("CLAUDE.md", text);
    const { rules } = await box.json(["rule", "list"]);
    ids.push(rules.filter((rule) => /\n[xy]$/.test(rule.text)).map(({ id }) => id));
  }
  assert.deepEqual(ids, Array(3).fill([ids[0][0], ids[0][1]]));
});

test.inProcess("A file that cannot be read costs only its own rules, and is reported", async (box) => {
  write(box, { "CLAUDE.md": "<<<<<<< a\nM_a\n=======\nM_b\n>>>>>>> b\n", ".clinerules": "M_ok" });
  await follow(box);
  assert.match(await new Talk(box, "codex").start(), /Damaged.*CLAUDE.md[^]*M_ok/);
  assert.match((await box.json(["steering"])).failures[0].message, /CLAUDE.md/);
});

test.inProcess("An imported rule is left to an agent that loads its file, until either is changed", async (box) => {
  write(box, {
    "CLAUDE.md": "## A\nM_79\n## B\nM_b",
    ".claude/rules/a.md": scoped("paths", "*.ts", "M_ts"),
  });
  const { rules } = await box.json(["import"]);
  const idOf = (mark) => rules.find(({ text }) => text.includes(mark)).id;
  const talk = new Talk(box);
  assert.deepEqual([await talk.start(), marks(await talk.shell("echo > a.ts"))], ["", "M_ts"]);
  assert.deepEqual([marks(await talk.write("a.ts")), marks(await talk.shell("echo > a.ts"))], [
    "",
    "",
  ]);
  assert.equal(marks(await new Talk(box, "codex").start()), "M_79 M_b");
  await box.ok(["rule", "edit", idOf("M_ts"), "--gate"]);
  assert.ok((await talk.write("a.ts")).refused);

  box.write("CLAUDE.md", "## A\nM_100\n## B\nM_b");
  assert.equal(marks(await new Talk(box).start()), "M_79");
  await box.ok(["rule", "edit", idOf("M_b"), "--text", "M_mine"]);
  box.write("AGENTS.md", "M_agents");
  await follow(box);
  assert.equal(marks(await new Talk(box).start()), "M_mine");
  assert.equal(marks(await new Talk(box, "codex").start()), "M_mine M_100");
});

test.inProcess("In adaptive mode a subagent catches up on its tool calls", async (box) => {
  await box.seed([...numbered(30), { text: "Each prompt.", scope: "prompt" }]);
  await box.ok(["config", "set", "delivery", "adaptive"]);
  const talk = new Talk(box, "claude", { agent_id: "a" });
  const blocks = [await talk.send({ hook_event_name: "SubagentStart" })];
  for (const tool of ["Grep", "Glob", "Grep"]) blocks.push(await talk.tool(tool, {}));
  assert.deepEqual(blocks.map(({ text }) => items(text).length), [12, 12, 6, 0]);
});

test.inProcess("In adaptive mode a named file brings its rule, and refuses nothing", async (box) => {
  write(box, { "src/a.ts": "", "src/a.go": "" });
  await box.seed([{ text: "M_src", paths: ["src/**"], gate: true }]);
  assert.equal((await new Talk(box).shell("cat src/a.ts")).text, "");
  await box.ok(["config", "set", "delivery", "adaptive"]);
  const lines = [
    "cat src/a.ts",
    "sed -n 1,20p src/a.ts",
    `python3 -c "open('src/a.ts','w').write('x')"`,
    "python3 <<E\nopen('src/a.ts','w').write('x')\nE",
    `node -e "require('fs').writeFileSync('src/a.ts','x')"`,
    "cd src && gofmt -w a.go",
    'F=src/a.ts; echo x > "$F"',
  ];
  const replies = await Promise.all([
    ...lines.map((line) => new Talk(box).shell(line)),
    new Talk(box).tool("mcp__fs__read_file", { paths: [box.path("src/a.ts")] }),
    ...["plan changes to src/a.ts", "see @src/a.ts:12."].map((prompt) =>
      new Talk(box).send({ hook_event_name: "UserPromptSubmit", prompt })
    ),
  ]);
  for (const { text, refused } of replies) {
    assert.match(`${refused} ${text}`, /^false .*Rules for changing src\/a.(ts|go):\n- M_src$/);
  }
  assert.equal((await new Talk(box).shell("cat src/missing.ts")).text, "");
});

test.inProcess("With remember on, the session block says how to save a note, but not in a sandbox", async (box) => {
  assert.equal(await box.start(), "");
  await box.ok(["config", "set", "remember", "on"]);
  assert.match(await box.start(), /^\[bee\] .*bee memory add [^\n]*$/);
  assert.deepEqual([await box.start("resume"), await new Talk(box, "codex").start()], ["", ""]);
});

for (const [file, fromBee] of [["CLAUDE.md", 1], ["AGENTS.md", 0]]) {
  test.inProcess(`A changed import of ${file} arrives once under a renamed heading`, async (box) => {
    box.write(file, "## Style\nUse tabs.\n");
    const { rules: [{ id }] } = await box.json(["import"]);
    await box.ok(["rule", "edit", id, "--priority", "1"]);
    await follow(box);
    box.write(file, "## Code style\nUse tabs.\n");
    assert.equal((await new Talk(box, "codex").start()).split("Use tabs.").length - 1, fromBee);
    assert.deepEqual((await box.json(["rule", "list"])).rules.map((rule) => rule.id), [id]);
    assert.equal((await box.json(["import", "--dry-run"])).rules[0].id, id);
  });
}

test("Codex's settings are read as TOML", async (box) => {
  await follow(box);
  box.write("CLAUDE.md", "Use tabs.\n");
  const setting = 'project_doc_fallback_filenames = ["CLAUDE.md"]';
  const configs = [
    [`instructions = """\n[important] x\n"""\n${setting}\n`, true],
    [`\ufeff"project_doc_fallback_filenames" = [\r\n  # [old]\r\n  'CLAUDE.md',\r\n]\r\n`, true],
    [`instructions = """\n${setting}\n"""\n`, false],
    [`[profiles.other]\n${setting}\n`, false],
    [`${setting}\nbroken =\n`, false],
  ];
  for (const [config, loadsIt] of configs) {
    box.write(`${box.home}/.codex/config.toml`, config);
    assert.deepEqual(
      items(await new Talk(box, "codex").start()),
      loadsIt ? [] : ["Use tabs."],
      config,
    );
    const { files } = await box.json(["files", "--agent", "codex"], { inProcess: true });
    assert.equal(files[0].agents.codex, loadsIt ? "agent" : "bee", config);
  }
});

test.inProcess("Codex's byte limit adds up across files, and bee sends what it cuts off", async (box) => {
  // A section has about 400 bytes, so either file would fit alone, but not both.
  const sections = (...names) =>
    names.map((name) => `## Part\n\nM_${name} ${"word ".repeat(76)}\n`).join("\n");
  box.write("AGENTS.md", sections("first", "second"));
  box.write("pkg/AGENTS.md", sections("third", "fourth"));
  box.write(`${box.home}/.codex/config.toml`, "project_doc_max_bytes = 1400\n");
  await follow(box);
  assert.deepEqual(marks(await new Talk(box, "codex").start()), "");
  const inPackage = new Talk(box, "codex", { cwd: box.path("pkg") });
  assert.deepEqual(marks(await inPackage.start()), "M_fourth");
});
