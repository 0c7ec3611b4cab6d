// Rule files as real repositories have them: pointers, copies, other tools' folders and slips.
import assert from "node:assert/strict";
import { Talk } from "../support/dialects.ts";
import { items, numbered, test } from "../support/sandbox.ts";

const marks = (text) => (text.text ?? text).match(/\bM_\w+/g)?.join(" ") ?? "";
const start = async (box, agent) => marks(await new Talk(box, agent).start());
const headed = (head, text = "M_text") => `---\n${head}\n---\n${text}\n`;

async function follow(box, files) {
  for (const [file, text] of Object.entries(files)) box.write(file, text);
  await box.ok(["config", "set", "ruleFiles", "follow"]);
}

async function rowsOf(box, agent = "codex") {
  const { files } = await box.json(["files", "--agent", agent]);
  return Object.fromEntries(files.map((row) => [row.source, row]));
}

test.inProcess("A main file that only points to another is no main file", async (box) => {
  await follow(box, { "AGENTS.md": "M_agents" });
  for (
    const [text, expected] of [
      ["AGENTS.md", "M_agents"],
      ["See [the guide](./AGENTS.md).\n", "M_agents"],
      ["# CLAUDE.md\r\n\r\nRead `AGENTS.md` first.\r\n", "M_agents"],
      ["Use tabs.", ""],
      ["Use tabs.\n\nCodex has its own rules in AGENTS.md.", ""],
      ["See @AGENTS.md", ""],
    ]
  ) {
    box.write("CLAUDE.md", text);
    assert.equal(await start(box, "claude"), expected, text);
  }
  box.write("CLAUDE.md", "AGENTS.md");
  const rows = await rowsOf(box, "claude");
  assert.deepEqual([rows["AGENTS.md"].agents, rows["AGENTS.md"].lacks], [{ claude: "bee" }, {}]);

  await follow(box, { "CLAUDE.md": "M_claude", "AGENTS.md": "See CLAUDE.md." });
  assert.deepEqual(items(await new Talk(box, "gemini").start()), ["M_claude"]);
  assert.deepEqual([await start(box, "codex"), await start(box, "claude")], ["M_claude", ""]);
});

test.inProcess("No agent is said to lack a pointer, but it may lack what else the file pulls in", async (box) => {
  await follow(box, { "AGENTS.md": "M_agents", "more.md": "M_more", "docs/AGENTS.md": "M_docs" });
  for (
    const [text, lacking] of [
      ["See AGENTS.md.", undefined],
      ["See @AGENTS.md", undefined],
      ["See @AGENTS.md and @more.md", 2],
      ["Use tabs.", 1],
    ]
  ) {
    box.write("CLAUDE.md", text);
    const { agents, lacks } = (await rowsOf(box))["CLAUDE.md"];
    assert.deepEqual([agents.codex, lacks.codex?.rules], ["own_file", lacking], text);
  }
  box.write("CLAUDE.md", "See @docs/AGENTS.md");
  assert.equal(await start(box, "claude"), "");
  await follow(box, { "CLAUDE.md": "M_claude", "AGENTS.md": "See @CLAUDE.md" });
  assert.deepEqual([await start(box, "codex"), await start(box, "claude")], ["M_claude", ""]);
});

test.inProcess("A section is the same under a file's title and under one heading of many", async (box) => {
  await follow(box, {
    ".cursor/rules/core.mdc": headed("description: Core\nalwaysApply: true", "# Core\nM_core"),
    ".cursor/rules/go.mdc": headed("alwaysApply: true", "# Go\nM_indent"),
  });
  for (const [top, level] of [["", "#"], ["# Shop\n", "##"]]) {
    box.write("AGENTS.md", `${top}${level} Core\nM_core\n${level} TypeScript\nM_indent\n`);
    assert.equal(await start(box, "codex"), "M_indent");
    assert.equal(await start(box, "gemini"), "M_indent M_core M_indent");
  }
});

test.inProcess("opencode is left the files that its instructions list", async (box) => {
  await follow(box, {
    "AGENTS.md": "Read this.\n\n@docs/more.md",
    "docs/more.md": "M_more",
    ".claude/rules/a.md": "M_a",
    ".claude/rules/deep/b.md": headed("paths: src/**", "M_b"),
  });
  for (
    const [file, instructions, expected] of [
      ["opencode.json", [".claude/rules/*.md"], "both agent bee"],
      ["opencode.jsonc", ["./.claude/rules/**/*.md", "docs/more.md"], "agent agent agent"],
      [".opencode/opencode.json", [".claude/**"], "both agent agent"],
      [`${box.home}/.config/opencode/opencode.json`, [box.path("docs/*")], "agent bee bee"],
      ["opencode.json", ["*.md", ".claude/rules", "[", "https://example.com/a.md"], "both bee bee"],
    ]
  ) {
    box.write(file, JSON.stringify({ instructions }));
    const rows = Object.values(await rowsOf(box, "opencode"));
    assert.equal(rows.map(({ agents }) => agents.opencode).join(" "), expected, `${instructions}`);
    Deno.removeSync(box.path(file));
  }
});

test.inProcess("Instructions for code review only are off, with the reason", async (box) => {
  const file = (name) => `.github/instructions/${name}.instructions.md`;
  await follow(box, {
    [file("a")]: headed('applyTo: "**"\nexcludeAgent: "coding-agent"', "M_a"),
    [file("b")]: headed('applyTo: "*.ts"\nexcludeAgent: ["cloud-agent"]', "M_b"),
    [file("c")]: headed('applyTo: "**"\nexcludeAgent: code-review', "M_c"),
  });
  const talk = new Talk(box, "codex");
  assert.equal(marks(await talk.start() + (await talk.write("a.ts")).text), "M_c");
  assert.match(
    await box.ok(["files", "--agent", "copilot"]),
    /Off: \S+a.instructions.md. Line 3 says excludeAgent: coding-agent, so it is for code review/,
  );
});

test.inProcess("Other tools' folders are followed, and what is not read in them is listed", async (box) => {
  await follow(box, {
    ".roo/rules/deep/a.txt": "M_roo",
    ".devin/rules/a.md": headed("trigger: always_on", "M_devin"),
    ".devin/rules/ts.md": headed("trigger: glob\nglobs: **/*.ts", "M_devin_ts"),
    ".devin/rules/asked.md": headed("trigger: manual", "M_manual"),
    ".agents/rules/a.md": "M_agents",
    ".agents/rules/ts.md": headed("paths: [src/**]", "M_agents_ts"),
    ".junie/guidelines.md": "M_junie",
    ".cursor/rules/x/RULE.md": headed("alwaysApply: true", "M_cursor\n\n@more.md"),
    ".cursor/rules/x/more.md": "M_more",
    ".cursor/rules/.gitkeep": "",
    ".cursor/rules/plain.md": "M_plain",
    "pkg/.github/instructions/a.md": "M_unread",
  });
  Deno.mkdirSync(box.path(".claude"));
  Deno.symlinkSync("../.agents/rules", box.path(".claude/rules"));
  const sorted = (reply) => marks(reply).split(" ").sort().join(" ");
  const talk = new Talk(box, "codex");
  assert.deepEqual([sorted(await talk.start()), sorted(await talk.write("src/a.ts"))], [
    "M_agents M_cursor M_devin M_junie M_more M_roo",
    "M_agents_ts M_devin_ts",
  ]);
  assert.deepEqual((await box.json(["files"])).notRead, [
    { source: ".cursor/rules/plain.md", reason: "Cursor does not load a file with such a name." },
    {
      source: "pkg/.github/instructions/a.md",
      reason: "Copilot does not load a file with such a name.",
    },
  ]);
});

test.inProcess("A file that is not read is listed even where there is no rule file", async (box) => {
  await follow(box, { ".cursor/rules/plain.md": "Text." });
  assert.match(await box.ok(["files"]), /Not read: .cursor\/rules\/plain.md. Cursor does not/);
});

test.inProcess("A skill's files are no rules", async (box) => {
  const skills = [".agents/skills/x", ".claude/skills/x/deep", "skills/y"];
  for (const folder of [...skills, "pkg"]) {
    await follow(box, { [`${folder}/SKILL.md`]: "", [`${folder}/AGENTS.md`]: "M_rule" });
  }
  box.write(".agents/skills/AGENTS.md", "How to write a skill.");
  assert.deepEqual(Object.keys(await rowsOf(box)), ["pkg/AGENTS.md", ".agents/skills/AGENTS.md"]);
  for (const folder of skills) {
    assert.equal(marks(await new Talk(box, "codex").read(`${folder}/SKILL.md`)), "", folder);
  }
});

test.inProcess("claude-mem's log is no rule", async (box) => {
  const log = "<claude-mem-context>\n# Recent Activity\n\n| 1 | M_log |\n</claude-mem-context>\n";
  await follow(box, { "CLAUDE.md": log });
  assert.equal(await new Talk(box, "codex").start(), "");
  assert.equal((await rowsOf(box))["CLAUDE.md"].offReason, "It contains no rule.");
  box.write("AGENTS.md", `M_before\n\n${log}\nM_after\n\n\`\`\`\n${log}\`\`\`\n`);
  assert.equal(await start(box, "claude"), "M_before M_after M_log");
});

/** Packages with about 9,000 characters of rules each, which is what one reply to Codex holds. */
function packages(count, sections = 9) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      [`p${n}/a.ts`, ""],
      [
        `p${n}/AGENTS.md`,
        numbered(sections, "## Part").map((part) => `${part}\nM_p${n} ${"word ".repeat(196)}\n`)
          .join("\n"),
      ],
    ]).flat(),
  );
}

const tally = (reply) =>
  [...Map.groupBy(marks(reply).split(" ").filter(Boolean), (mark) => mark)]
    .map(([mark, all]) => `${all.length} ${mark}`).join(", ");

test.inProcess("Listing a file names nothing", async (box) => {
  await follow(box, { "p/a.ts": "", "p/AGENTS.md": "M_p" });
  const brings = async (line) => marks(await new Talk(box, "codex").shell(line));
  for (
    const line of [
      "ls -la p/a.ts",
      "find p/a.ts -newer p/a.ts | sort",
      "sudo stat p/a.ts && echo done",
      "wc -l < p/a.ts",
      "git -C . status --short p/a.ts",
      "bash -lc 'cd p && ls a.ts'",
      "[ -f p/a.ts ] || exit 1",
      "rg --files p/a.ts",
    ]
  ) assert.equal(await brings(line), "", line);
  for (
    const line of [
      "ls p/a.ts && gofmt p/a.ts",
      "find p/a.ts -exec gofmt {} +",
      "ls p/a.ts; python3 <<E\nopen('p/a.ts')\nE",
      "git diff p/a.ts",
    ]
  ) assert.equal(await brings(line), "M_p", line);
});

test.inProcess("What a name brings fits one reply, and the rest waits without being withheld", async (box) => {
  await follow(box, packages(6));
  const talk = new Talk(box, "codex");
  const said = [
    await talk.shell("gofmt p0/a.ts p1/a.ts p2/a.ts p3/a.ts p4/a.ts p5/a.ts"),
    await talk.shell("true"),
    await talk.prompt("see p1/a.ts, p2/a.ts and p3/a.ts"),
    await talk.read("p4/a.ts"),
    await talk.write("p5/a.ts"),
  ];
  assert.deepEqual(said.map(tally), ["9 M_p0", "", "9 M_p1", "9 M_p4", "9 M_p5"]);
  assert.deepEqual((await box.json(["steering"])).withheld, []);
});

test.inProcess("A stored rule that only a name brings is not withheld either", async (box) => {
  box.write("src/a.ts");
  await box.seed(numbered(25).map((text) => ({ text, paths: ["src/**"] })));
  await box.ok(["config", "set", "delivery", "adaptive"]);
  const talk = new Talk(box);
  assert.equal(items((await talk.shell("gofmt src/a.ts")).text).length, 20);
  assert.deepEqual((await box.json(["steering"])).withheld, []);
  assert.equal(items((await talk.write("src/a.ts")).text).length, 5);
});

test.inProcess("The rule files nearest to a written file go before all that is waiting", async (box) => {
  await follow(box, {
    ...packages(3, 8),
    "q/AGENTS.md": "M_outer",
    "q/deep/AGENTS.md": packages(1)["p0/AGENTS.md"].replaceAll("M_p0", "M_inner"),
  });
  const talk = new Talk(box, "codex");
  await talk.shell("cat p0/a.ts; cat p1/a.ts; cat p2/a.ts");
  assert.equal(tally(await talk.write("q/deep/a.ts")), "9 M_inner, 1 M_outer");
  assert.match(tally(await talk.prompt()), /^7 M_p1/);
});

// A file, its text, and the line and words of its warning.
const SLIPS = [
  [".cursor/rules/a.mdc", `<!-- generated -->\n${headed("globs: src/**")}`, 3, "first line"],
  [".claude/rules/b.md", `# Title\n\n${headed("paths:\n  - src/**")}`, 4, "first line"],
  [".claude/rules/c.md", "----\npaths: src/**\n----\nText.", 2, "exactly ---"],
  [".claude/rules/d.md", "paths: src/**\n\nText.", 1, "exactly ---"],
  [".cursor/rules/e.mdc", headed("description: E\nglob: src/**"), 3, "Write globs"],
  [".claude/rules/f.md", headed("globs: src/**"), 2, "Write paths"],
  [".cursor/rules/g.mdc", headed("description: G\nalways_apply: true"), 3, "Write alwaysApply"],
  [".github/instructions/h.instructions.md", headed("apply-to: src/**"), 2, "Write applyTo"],
  [".claude/rules/i.md", headed("trigger: manual"), 2, "not manual"],
  [".claude/rules/j.md", headed("paths: src/**, lib\\**"), 2, "folders with /"],
  ["AGENTS.md", headed("globs: src/**"), 2, "takes globs"],
];
const SOUND = {
  ".claude/rules/both.md": headed("paths: src/**\nglobs: src/**\nalwaysApply: false\nfile: x"),
  ".claude/rules/all.md": headed('globs: "**/*"\ntags: [a]'),
  ".claude/rules/example.md": `Write:\n\n\`\`\`\n${headed("paths: src/**")}\`\`\`\n`,
  ".claude/rules/prose.md": "# Style\n\nPaths: always absolute.\n",
  ".claude/rules/closed.md": "---\npaths: src/**\ndescription: D\n----\nText.\n\n---\nMore.\n",
};

test.inProcess("Front matter that is not read as meant gets a warning with its line", async (box) => {
  await follow(box, { ...Object.fromEntries(SLIPS), ...SOUND, "src/a.ts": "" });
  await box.commit();
  const [rows, shown] = [await rowsOf(box), await box.ok(["files"])];
  const { warnings: all, exit } = await box.json(["check"]);
  const warnings = all.filter(({ code }) => code !== "glob_unmatched");
  assert.deepEqual([exit, warnings.length], [0, SLIPS.length]);
  for (const [source, , line, words] of SLIPS) {
    const [{ message }] = rows[source].warnings;
    assert.match(message, new RegExp(`^${source}:${line}: .*${words}`));
    assert.ok(shown.includes(message));
    assert.deepEqual(warnings.filter((one) => one.source === source), [
      { code: "front_matter", id: null, line, message, source },
    ]);
  }
  const { rules } = await box.json(["rule", "list"]);
  assert.equal(rules.find(({ source }) => source.endsWith("closed.md")).text, "D\nText.\nMore.");
});

test.inProcess("Every file that is off has its reason", async (box) => {
  const reasons = [
    [headed("alwaysApply: false"), /^Line 2 says alwaysApply: false, and it has no globs/],
    [headed("description: D"), /description but no globs/],
    [headed("globs: ../a"), /no glob that can match/],
    ["<<<<<<< a", /cannot be read/],
    ["", /no rule/],
    ["Text.", /disabled/],
  ];
  const name = (at) => `.cursor/rules/${at}.mdc`;
  await follow(box, Object.fromEntries(reasons.map(([text], at) => [name(at), text])));
  await box.ok(["rule", "disable", "--source", name(5)]);
  box.write(".clinerules", "On.");
  const rows = await rowsOf(box);
  reasons.forEach(([, reason], at) => assert.match(rows[name(at)].offReason, reason));
  assert.equal(rows[".clinerules"].offReason, undefined);
  await box.ok(["config", "unset", "ruleFiles"]);
  assert.match((await rowsOf(box))[".clinerules"].offReason, /does not send rule files/);
});
