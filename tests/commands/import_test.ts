import assert from "node:assert/strict";
import { numbered, test, texts } from "../support/sandbox.ts";

const CURSOR = ".cursor/rules/a.mdc";

// A file, its front matter, and the scope or paths of its rules. A leading "-" means disabled.
const SPELLINGS = [
  [CURSOR, "globs: **/*.{ts,tsx}", "**/*.{ts,tsx}"],
  [CURSOR, 'globs: "*.ts,*.tsx"', "*.ts *.tsx"],
  [CURSOR, "globs: **/a/**/*.ts, **/b/*.tsx", "**/a/**/*.ts **/b/*.tsx"],
  [CURSOR, 'globs: ["docs/**", "x/**"] # both', "docs/** x/**"],
  [CURSOR, "globs: [\n  docs/**,\n  app/[id]/*\n]", "docs/** app/[id]/*"],
  [CURSOR, "globs: [id]/*.[jt]s", "[id]/*.[jt]s"],
  [CURSOR, "globs:\nalwaysApply: true", "session"],
  [CURSOR, "globs: *.ts\nalwaysApply: true", "session"],
  [CURSOR, "description: When it helps\nglobs:\nalwaysApply: false", "-session"],
  [CURSOR, "description: When it helps", "-session"],
  [CURSOR, "description:\nglobs:\nalwaysApply:", "-session"],
  [CURSOR, "globs: *.ts *.tsx", "*.ts *.tsx"],
  [CURSOR, `globs: "*.a" '*.b', "*.c *.d", !"e/**"`, "*.a *.b *.c *.d !e/**"],
  [
    CURSOR,
    "globs:\n- Unity Test Project/**\n- b/**\nalwaysApply: false",
    "Unity Test Project/** b/**",
  ],
  [CURSOR, "globs: *.{ts, tsx}", "*.{ts,tsx}"],
  [CURSOR, `globs: ["**/john's/*", "my *.md"]`, "**/john's/* my *.md"],
  [CURSOR, 'globs: ""\nalwaysApply: false', "-session"],
  ["AGENTS.md", "description: About us", "session"],
  [CURSOR, "globs: [abc", "-session"],
  [
    `web/${CURSOR}`,
    "globs: *.ts, src/*.js, !src/gen/**",
    "web/**/*.ts web/src/*.js !web/src/gen/**",
  ],
  [".claude/rules/a.md", "paths:\n  - \"apps/web/**\"\n  - '*.go'", "apps/web/** *.go"],
  [".claude/rules/a.md", "paths:\n- lib/**", "lib/**"],
  [".claude/rules/a.md", "alwaysApply: true\npaths: lib/**", "lib/**"],
  [".claude/rules/a.md", "globs: lib/**\nalwaysApply: false", "session"],
  [".claude/rules/a.md", "paths: '**'", "session"],
  [".claude/rules/a.md", "paths: '**/*'", "**/*"],
  [".qwen/rules/a.md", "paths: '**'", "**"],
  ["CLAUDE.md", "paths: lib/**", "session"],
  ...[
    ".claude/rules/a.md",
    ".kiro/steering/a.md",
    ".github/instructions/a.instructions.md",
    ".clinerules/a.md",
  ]
    .map((file) => [file, "description: When it helps", "session"]),
  [".windsurf/rules/a.md", "description: When it helps", "-session"],
  ["apps/api/.claude/rules/a.md", "", "apps/api/**"],
  [`apps/api/${CURSOR}`, "alwaysApply: true", "apps/api/**"],
  ["web/.github/instructions/a.instructions.md", "applyTo: web/a/**, *.ts", "web/a/** web/**/*.ts"],
  [".github/instructions/a.instructions.md", "applyTo: '**'", "session"],
  [".github/instructions/a.instructions.md", "applyTo: ['*']", "session"],
  [
    ".github/instructions/a.instructions.md",
    "applyTo: '**/*.yaml, **/*.yml'",
    "**/*.yaml **/*.yml",
  ],
  [
    ".kiro/steering/a.md",
    'inclusion: fileMatch\nfileMatchPattern: "**/*{form,Form}*.{tsx,ts}"',
    "**/*{form,Form}*.{tsx,ts}",
  ],
  [".kiro/steering/a.md", "inclusion: always", "session"],
  [".kiro/steering/a.md", "inclusion: manual", "-session"],
  [".windsurf/rules/a.md", "trigger: glob\nglobs: *.py", "*.py"],
  [".windsurf/rules/a.md", "trigger: always_on", "session"],
  [".windsurf/rules/a.md", "trigger: always\ndescription: Case", "session"],
  [".windsurf/rules/a.md", "trigger: model_decision", "-session"],
  [".windsurf/rules/a.md", "trigger: manual\nglobs: *.py", "-*.py"],
  ...[
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "AGENTS.override.md",
    "GEMINI.md",
    "QWEN.md",
    ".qwen/rules/a.md",
    ".clinerules",
    ".cursorrules",
    ".clinerules/a.md",
    ".github/copilot-instructions.md",
  ]
    .map((file) => [file, "", "session"]),
  ["apps/[id]/AGENTS.md", "", "apps/\\[id\\]/**"],
];

test.inProcess("Each kind of rule file is found, and each spelling of front matter read", async (box) => {
  for (const [file, frontMatter, expected] of SPELLINGS) {
    box.write(file, `${frontMatter && `---\n${frontMatter}\n---\n`}Keep it simple.\n`);
    const { rules: [rule, ...more] } = await box.json(["import", "--dry-run"]);
    const reach = (rule.enabled ? "" : "-") + (rule.paths.join(" ") || rule.scope);
    assert.deepEqual([reach, rule.source, more], [expected, file, []], frontMatter);
    assert.match(rule.text, /Keep it simple\.$/);
    Deno.removeSync(box.path(file.split("/")[0]), { recursive: true });
  }
  assert.deepEqual((await box.json(["rule", "list"])).rules, []);
});

test.inProcess("Front matter that is never closed still gives the scope", async (box) => {
  for (
    const [head, paths, text] of [
      ["paths: *.ts\nalwaysApply: false\n", ["*.ts"], "Note: be brief."],
      ["paths:\n  - 'a/**'\n  - b/**\n\n", ["a/**", "b/**"], "Note: be brief."],
      ["paths: *.ts\n\nRead all this.\n\n---\n", ["*.ts"], "Read all this.\nNote: be brief."],
      ["Paths: always use slashes.\n", [], "Paths: always use slashes.\nNote: be brief."],
      ["Read this.\n", [], "Read this.\nNote: be brief."],
    ]
  ) {
    box.write(".claude/rules/a.md", `---\n${head}Note: be brief.\n`);
    const { rules } = await box.json(["import", "--dry-run"]);
    assert.deepEqual(rules.map((rule) => [rule.paths, rule.text]), [[paths, text]]);
  }
});

const GUIDE = `# Shop

Read this first.

## Tests

Before a commit:

- Run them all.
  - Slow ones too.
- Fix what fails.

### Example

\`\`\`sh
# not a heading
- not an item
\`\`\`

<!-- for people -->

## Never push to main
`;
const GUIDE_RULES = [
  "Shop:\nRead this first.",
  "Shop > Tests:\nBefore a commit:\n- Run them all.\n  - Slow ones too.\n- Fix what fails.\n" +
  "Example:\n```sh\n# not a heading\n- not an item\n```",
  "Shop > Never push to main",
];

test.inProcess("A rule keeps its headings, lead-in, nested items and code, however the file was saved", async (box) => {
  const utf16 = (text, bom) =>
    new Uint8Array(Uint16Array.from(bom + text, (char) => char.charCodeAt(0)).buffer);
  const bullets = (mark) => GUIDE.replace(/^( *)- (?!not)/gm, `$1${mark}`);
  const variants = [
    GUIDE,
    `\ufeff${GUIDE.replaceAll("\n", "\r\n")}`,
    GUIDE.replaceAll("\n", "\r"),
    utf16(GUIDE.replaceAll("\n", "\r\n"), "\ufeff"),
    bullets("-\t").replace("  -", "\t-"),
    bullets("* "),
    bullets("• "),
    GUIDE.replace("- Fix", "+ Fix"),
    `\n\n${GUIDE.replace(/\n( *- (?!not))/g, "\n\n$1").replaceAll("\n\n", "  \n\n\n")}`,
    GUIDE.replace("commit:\n\n", "commit:\n"),
  ];
  // Only a byte order mark says that a file is UTF-16.
  box.write("CLAUDE.md", utf16(GUIDE, ""));
  assert.match((await box.json(["import"])).error.message, /^CLAUDE.md is a binary file.*UTF-8/);
  for (const [index, content] of variants.entries()) {
    box.write("CLAUDE.md", content);
    const { rules, skipped } = await box.json(["import", "--dry-run"]);
    assert.deepEqual(texts(rules), GUIDE_RULES, `variant ${index}`);
    if (index === 0) {
      assert.deepEqual(skipped.map(({ source, line }) => [source, line]), [["CLAUDE.md", 20]]);
    }
  }
});

test.inProcess("Code inside tags keeps its indentation, and its comments are no headings", async (box) => {
  const text = "<example>\n```py\ndef f():\n    pass\n\n# comment\n```\n</example>";
  box.write("CLAUDE.md", text);
  assert.deepEqual(texts((await box.json(["import"])).rules), [text]);
});

test.inProcess("A long section splits, and every piece keeps its heading and lead-in", async (box) => {
  const points = numbered(60, "A point that takes a good many words to make, number");
  const code = numbered(400, "print('line');").join("\n");
  const prose = numbered(300, "One sentence of a long paragraph").join(" ");
  box.write(
    "CLAUDE.md",
    `## Big\nNever:\n${
      points.map((p) => `- ${p}`).join("\n")
    }\n\nLike so:\n~~~py\n${code}\n~~~\n\n${prose}`,
  );
  const pieces = texts((await box.json(["import"])).rules);
  for (const piece of pieces) {
    assert.match(piece, /^Big:\n(Never:\n- |Like so:\n```py\n[^]*\n```|One sentence)/);
  }
  for (const part of [...points, ...code.split("\n"), ...prose.split(/(?<=\.) /)]) {
    assert.equal(pieces.filter((piece) => piece.includes(part)).length, 1, part);
  }
});

test.inProcess('No split parts a ban from its "never"', async (box) => {
  const points = numbered(40, "Run a command that destroys the live database, number");
  const never = "Never do any of these:";
  const list = points.map((point) => `- ${point}`).join("\n");
  for (
    const text of [
      `## Live\nRead this first:\n\n${never}\n${list}`,
      `## Live\n${numbered(200, "Some background").join(" ")} ${never}\n${list}`,
      `## Live\n${never}\n${points.map((point) => `### Case\n${point}`).join("\n")}`,
      `# Live\n${never}\n${points.map((point) => `## Case\n${point}`).join("\n")}`,
    ]
  ) {
    box.write("CLAUDE.md", text);
    const pieces = texts((await box.json(["import", "--dry-run"])).rules);
    const bans = pieces.filter((piece) => piece.includes("destroys"));
    assert.ok(bans.length > 1);
    for (const ban of bans) assert.match(ban, /Never do any of these[^]*destroys/);
    for (const word of text.match(/\d+\./g)) assert.ok(pieces.join().includes(word), word);
  }
});

test.inProcess("Names with an @, and the indentation of a bare tree, stay in the text", async (box) => {
  box.write("docs/a.md", "Included.");
  for (
    const text of [
      "Use only:\n- @tanstack/react-query\n- @mui/material",
      "@Autowired",
      "Read these first:\n- @docs/a.md",
      "src/\n  a/\n    b.ts\n  c/",
    ]
  ) {
    box.write("CLAUDE.md", text);
    const { rules, skipped } = await box.json(["import", "--dry-run"]);
    assert.deepEqual([rules[0].text, skipped], [text, []]);
  }
});

test.inProcess("Importing again adds, updates and removes, keeps settings, and can be undone", async (box) => {
  const own = await box.add("My own.");
  box.write("CLAUDE.md", "## A\nOne.\n## B\nTwo.\n## C\nThree.\n");
  const [a, b] = (await box.json(["import"])).rules;
  await box.ok(["rule", "edit", a.id, "--priority", "5", "--scope", "always", "--layer", "shared"]);
  await box.ok(["rule", "disable", b.id]);
  const before = box.snapshot();
  assert.deepEqual((await box.json(["import"])).changes, {
    added: 0,
    updated: 0,
    removed: 0,
    unchanged: 3,
  });
  assert.deepEqual(box.snapshot(), before);

  const source = "## D\nFour.\n## A\nOne.\n## B\nTwo, revised.\n";
  box.write("CLAUDE.md", source);
  const { rules, changes, removed } = await box.json(["import", "CLAUDE.md"]);
  assert.deepEqual(texts(removed), ["C:\nThree."]);
  assert.deepEqual(changes, { added: 1, updated: 1, removed: 1, unchanged: 1 });
  assert.partialDeepStrictEqual(rules.slice(1), [
    { id: a.id, priority: 5, scope: "always", layer: "shared" },
    { id: b.id, text: "B:\nTwo, revised.", enabled: false },
  ]);
  assert.equal(rules[0].layer, "project");
  await box.ok(["rule", "rm", "--source", "CLAUDE.md"]);
  assert.deepEqual([(await box.json(["rule", "list"])).rules, box.read("CLAUDE.md")], [
    [own],
    source,
  ]);
});

test.inProcess("@file is followed once, inside the repository and outside code", async (box) => {
  box.write(`${box.folder}/outside.md`, "Outside.");
  Deno.symlinkSync(`${box.folder}/outside.md`, box.path("link.md"));
  box.write(
    "CLAUDE.md",
    "@AGENTS.md\n\n@../outside.md\n\n@link.md\n\nUse @scope/pkg, not `@docs/no.md`.\n",
  );
  box.write("AGENTS.md", "See @docs/style.md.\n\n@CLAUDE.md\n");
  box.write("docs/style.md", "Style.");
  box.write("docs/no.md", "No.");
  const { rules, skipped } = await box.json(["import", "CLAUDE.md"]);
  assert.deepEqual(rules.map(({ source }) => source), ["CLAUDE.md", "AGENTS.md", "docs/style.md"]);
  assert.deepEqual(
    skipped.map(({ line, reason }) => `${line} ${/outside the|loop/.exec(reason)}`),
    [
      "3 outside the",
      "5 outside the",
      "3 loop",
    ],
  );
  assert.equal((await box.json(["import"])).changes.added, 0);
  await box.ok(["rule", "rm", "--source", "CLAUDE.md"]);
  assert.deepEqual((await box.json(["rule", "list"])).rules, []);
});

test.inProcess("@file brings in code, but nothing hidden or ignored", async (box) => {
  box.write(".gitignore", "keys.json\nmine.md\n");
  for (const file of [".env.production", ".npmrc", "keys.json"]) box.write(file, "s3cret");
  box.write("mine.md", "Mine.");
  box.write("api.ts", "export {};\n");
  box.write("CLAUDE.md", "See @.env.production @.npmrc @keys.json @mine.md @api.ts");
  const included = async (...flags) =>
    texts((await box.json(["import", "--dry-run", ...flags])).rules).slice(1);
  const code = "api.ts:\n```\nexport {};\n```";
  assert.deepEqual([await included(), await included("--shared")], [[code], [code]]);
});

test.inProcess("A renamed file keeps its rules, and the team's copy outlives a personal one", async (box) => {
  box.write(CURSOR, "Use tabs.");
  const [{ id }] = (await box.json(["import"])).rules;
  Deno.renameSync(box.path(CURSOR), box.path(".cursor/rules/b.mdc"));
  assert.partialDeepStrictEqual((await box.json(["import"])).rules, [{
    id,
    source: ".cursor/rules/b.mdc",
  }]);

  const teammate = { env: { BEE_HOME: `${box.folder}/teammate` } };
  const { rules } = await box.json(["import", "--shared"], teammate);
  await box.ok(["import"]);
  assert.deepEqual((await box.json(["rule", "list"])).rules, rules);
  assert.deepEqual((await box.json(["rule", "rm", "--source", ".cursor/rules"])).rules, rules);
});

test.inProcess("A new title above the rules keeps their ids and settings", async (box) => {
  box.write("CLAUDE.md", "## A\nOne.\n## B\nTwo.\n");
  const [a, b] = (await box.json(["import"])).rules;
  await box.ok(["rule", "disable", b.id]);
  box.write("CLAUDE.md", `# Shop\n${box.read("CLAUDE.md")}`);
  assert.partialDeepStrictEqual((await box.json(["import"])).rules, [
    { id: a.id, text: "Shop > A:\nOne." },
    { id: b.id, enabled: false },
  ]);
  box.write("CLAUDE.md", "# Shop\n## A\nTwo.\n## B\nThree.\n");
  assert.deepEqual((await box.json(["import"])).rules.map(({ id }) => id), [a.id, b.id]);
});

test.inProcess("A file is never taken for another of the same name", async (box) => {
  const other = { cwd: await box.init(`${box.folder}/other`) };
  const theirs = box.write(`${other.cwd}/CLAUDE.md`, "Theirs.");
  box.write("CLAUDE.md", "Ours.");
  const [ours] = (await box.json(["import", "--shared"])).rules;
  const { rules: [outside], removed } = await box.json(["import", theirs, "--shared"]);
  assert.deepEqual(removed, []);
  assert.match(outside.source, /^outside-\w{8}\/CLAUDE\.md$/);
  const third = box.write(`${box.folder}/third/CLAUDE.md`, "Theirs.");
  assert.deepEqual((await box.json(["import", third, "--shared"])).rules, []);
  await box.ok(["rule", "rm", "--source", theirs]);

  await box.ok(["rule", "edit", ours.id, "--layer", "global"]);
  const there = await box.json(["import"], other);
  assert.deepEqual([there.removed, there.rules[0].layer], [[], "project"]);
  assert.partialDeepStrictEqual((await box.json(["import"])).rules, [{
    id: ours.id,
    layer: "global",
  }]);
  const { rule } = await box.json(["rule", "edit", ours.id, "--layer", "shared"]);
  assert.equal(rule.source, "CLAUDE.md");
});

test.inProcess("A file that git ignores is shared only when it is named", async (box) => {
  box.write(".gitignore", "CLAUDE.md\n");
  box.write("CLAUDE.md", "Private.");
  const { rules, skipped } = await box.json(["import", "--shared"]);
  assert.deepEqual([rules, skipped.map(({ source }) => source)], [[], ["CLAUDE.md"]]);
  assert.deepEqual(texts((await box.json(["import", "CLAUDE.md", "--shared"])).rules), [
    "Private.",
  ]);
});

test.inProcess("A rule file that another mentions is imported once, and a Cline folder as Cline reads it", async (box) => {
  box.write("CLAUDE.md", `For TypeScript see @${CURSOR}`);
  box.write(CURSOR, "---\nglobs: *.ts\n---\nNo any.");
  assert.deepEqual((await box.json(["import"])).rules.map(({ scope }) => scope), [
    "session",
    "file",
  ]);
  box.write(".clinerules/a.txt", "A rule.");
  box.write(".clinerules/workflows/w.md", "A workflow.");
  assert.deepEqual(texts((await box.json(["import", ".clinerules"])).rules), ["A rule."]);
});

test.inProcess("An import that fails says why, and stores nothing", async (box) => {
  box.write("good.md", "Fine.");
  const bad = [
    ["a.md", new Uint8Array([0x89, 0x50, 0, 0, 1, 2]), /a.md:1 is not valid UTF-8/],
    ["b.md", "x".repeat(1024 * 1024 + 1), /over the limit of 1 MiB/],
    ["c.md", new Uint8Array([0x61, 10, 0xe9, 0x20]), /c.md:2 .*UTF-8/],
    ["d.json", '{"rules": [\n{"id": "0000000a", "text": "Fine too."},\n{"id": 1}]}', /d.json:3/],
    ["e.json", '{"name": "a package"}', /not from bee export/],
    ["g.md", "A.\n<<<<<<< HEAD\nB.\n=======\nC.\n>>>>>>> x\n", /g.md:2 .*merge conflict/],
    ["f.md", numbered(5001, "# Section").join("\n"), /5,000 rules/],
  ];
  for (const [file, content, message] of bad) {
    const { error, exit } = await box.json(["import", "good.md", box.write(file, content)]);
    assert.match(`${exit} ${error.message}`, new RegExp(`^1 .*${message.source}`));
  }
  assert.deepEqual((await box.json(["rule", "list"])).rules, []);
});

test.inProcess("Import says what would be withheld, what fixes it, and how to leave the file in place", async (box) => {
  box.write("GEMINI.md", numbered(14, "# Section").join("\n"));
  assert.match(
    await box.ok(["import", "--dry-run"]),
    /\n14\tsession\tproject\tGEMINI.md\n[^]*2 rules would be starved.*\n.*delivery adaptive\n.*caps.session.rules 14\n.*bee init/,
  );
});

test.inProcess("What no agent would load is listed, and links count only inside the repository", async (box) => {
  box.write(".agents/rules/a.md", "---\npaths: lib/**\n---\nLinked.");
  Deno.mkdirSync(box.path(".claude"));
  Deno.symlinkSync("../.agents/rules", box.path(".claude/rules"));
  Deno.symlinkSync(box.write(`${box.folder}/out.md`, "Out."), box.path(".agents/rules/out.md"));
  box.write(".cursor/rules/README.md", "About these rules.");
  box.write(".clinerules/skills/s/SKILL.md", "A skill.");
  box.write("GEMINI.md", "<some-tag>\n<!-- filled in later -->\n</some-tag>\n");
  const { rules, skipped } = await box.json(["import", "--dry-run"]);
  assert.partialDeepStrictEqual(rules, [{ source: ".agents/rules/a.md", paths: ["lib/**"] }]);
  assert.deepEqual([rules.length, [...new Set(skipped.map(({ source }) => source))]], [1, [
    "GEMINI.md",
    ".clinerules/skills/s/SKILL.md",
    ".claude/rules/out.md",
    ".cursor/rules/README.md",
    ".agents/rules/out.md",
  ]]);
  const named = await box.json(["import", ".claude/rules", ".cursor/rules/README.md"]);
  assert.deepEqual(texts(named.rules), ["Linked.", "About these rules."]);
});

test.inProcess("A .local file reaches the shared layer only by name", async (box) => {
  const shared = async (...words) =>
    texts((await box.json(["import", ...words])).rules.filter(({ layer }) => layer === "shared"));
  box.write("CLAUDE.md", "Ours.\n\n@CLAUDE.local.md");
  box.write("CLAUDE.local.md", "Mine.");
  assert.deepEqual([await shared("--shared"), await shared(".", "--shared")], [["Ours."], [
    "Ours.",
  ]]);
  assert.deepEqual(await shared("CLAUDE.local.md", "--shared"), ["Mine."]);
  box.write("CLAUDE.local.md", "Mine.\n# New\nSecret.");
  assert.deepEqual(await shared("CLAUDE.local.md"), ["Mine."]);
});

test.inProcess("Private and vendored files are imported only by name", async (box) => {
  const imported = async (...names) =>
    texts((await box.json(["import", "--dry-run", ...names])).rules);
  box.write(".gitignore", "GEMINI.md\nmine.md\n");
  box.write("CLAUDE.md", "Ours.\n\n@mine.md");
  const files = ["CLAUDE.local.md", "GEMINI.md", "mine.md", "vendor/x/AGENTS.md"];
  for (const file of files) box.write(file, `From ${file}.`);
  for (const names of [[], ["."]]) {
    assert.doesNotMatch((await imported(...names)).join(), /From/);
    assert.equal((await box.json(["import", "--dry-run", ...names])).skipped.length >= 4, true);
  }
  for (const file of files) assert.deepEqual(await imported(file), [`From ${file}.`]);
  assert.deepEqual(await imported("vendor/x"), ["From vendor/x/AGENTS.md."]);
});

test.inProcess("Sharing more files starts no more git processes", async (box) => {
  const log = `${box.folder}/git.log`;
  const git = box.write(
    `${box.folder}/bin/git`,
    `#!/bin/sh\necho >>${log}\nPATH=${box.env.PATH} exec git "$@"`,
  );
  Deno.chmodSync(git, 0o755);
  const env = { PATH: `${box.folder}/bin` };
  const processes = async (files) => {
    box.write(log);
    for (let n = 0; n < files; n++) box.write(`.claude/rules/${n}.md`, `Rule ${n}.`);
    assert.equal((await box.json(["import", "--shared"], { env })).rules.length, files);
    return box.read(log).length;
  };
  const few = await processes(1);
  assert.deepEqual([few > 0, await processes(30)], [true, few]);
});

test("On a terminal, import asks before it removes most of a file's rules", async (box) => {
  box.write("CLAUDE.md", "## A\nOne.\n## B\nTwo.\n## C\nThree.\n");
  await box.ok(["import"]);
  box.write("CLAUDE.md", "## A\nOne.\n");
  for (const [answer, exit, left] of [["n", 1, 3], ["y", 0, 1]]) {
    const line = [...box.program, "import"].join(" ");
    const { code, stdout } = await box.run(["script", "-qec", line, "/dev/null"], {
      stdin: `${answer}\n`,
    });
    assert.match(stdout, /2 of 3 from CLAUDE.md/);
    assert.deepEqual([code, (await box.json(["rule", "list"])).rules.length], [exit, left]);
  }
}, Deno.build.os !== "linux");
