// The reader of followed rule files, and its cache.
import assert from "node:assert/strict";
import { importFiles } from "../../lib/commands/import/import.ts";
import { placementOf } from "../../lib/model/formats.ts";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { ruleFilesIn } from "../../lib/rules/markdown/cache.ts";
import { changedSources } from "../../lib/rules/import_sources.ts";
import { readRuleFilesIn } from "../../lib/rules/markdown/read_rule_files.ts";
import { openRuleSet } from "../../lib/rules/direct_loader.ts";
import { CacheFile, MAX_CACHE } from "../../lib/store/cache.ts";
import { listFolder, removeFile, stat } from "../../lib/util/files.ts";
import { Random } from "../support/random.ts";
import { numbered, test, texts } from "../support/sandbox.ts";

const allRuleFiles = (workspace) =>
  openRuleSet(workspace).with({ config: { ruleFiles: "follow" } }).all.files;
const cachedFilesIn = (workspace, folders, options) =>
  ruleFilesIn(workspace, folders, { build: "test", ...options });
const open = (box) => openWorkspace({ cwd: box.repo, home: box.beeHome });
const sources = (files) => files.map(({ source }) => source);

/** A text as the root's only rule file. */
function read(box, content) {
  box.write("CLAUDE.md", content);
  return readRuleFilesIn(open(box), [""])[0];
}

Deno.test("A path gives its format and package", () => {
  for (
    const [path, format, folder] of [
      ["CLAUDE.md", "CLAUDE.md", ""],
      ["a/.claude/CLAUDE.md", ".claude/CLAUDE.md", "a"],
      [".claude/rules/x/CLAUDE.md", ".claude/rules", ""],
      ["a/b/.clinerules", ".clinerules", "a/b"],
      [".cline/rules/a.md", ".cline/rules", ""],
      [".codex/AGENTS.md", "AGENTS.md", ".codex"],
      ["MY_CLAUDE.md"],
      [".github/instructions/README.md"],
      ["node_modules/a/AGENTS.md"],
    ]
  ) assert.deepEqual(placementOf(path), format && { format, folder }, path);
});

test("A folder's files are found alone, and the work tree's even if git ignores them", async (box) => {
  const files = ["CLAUDE.md", ".cursor/rules/x/a.mdc", "a/AGENTS.md", "a/b/CLAUDE.local.md"];
  for (const file of [...files, "a/b/c.ts", "node_modules/a/AGENTS.md"]) box.write(file, "Text.");
  box.write(".gitignore", "*.local.md");
  const all = allRuleFiles(open(box));
  assert.deepEqual(sources(all), files);
  assert.deepEqual(
    await cachedFilesIn(open(box), ["a", "gone", "node_modules/a"], { keep: false }),
    [
      all[2],
    ],
  );
  assert.deepEqual(listFolder(box.beeHome), []);
  Deno.removeSync(box.path(".git"), { recursive: true });
  assert.deepEqual(allRuleFiles(open(box)), all);
});

test("Sections come in reading order, with import's text, and only Markdown is pulled in", async (box) => {
  box.write("docs/a.md", "Included.\n\n@../CLAUDE.md");
  box.write("api.ts", "export {};");
  const { sections, skipped } = read(box, "## A\nOne @docs/a.md\n## B\nTwo @api.ts @docs/a.md.\n");
  assert.deepEqual(sections.map(({ source, included, line }) => [source, included, line]), [
    ["CLAUDE.md", false, 1],
    ["docs/a.md", true, 1],
    ["CLAUDE.md", false, 3],
  ]);
  assert.deepEqual(skipped.map(({ reason }) => /Markdown|loop/.exec(reason)[0]), ["Markdown"]);
  const { rules } = await importFiles(open(box), { dryRun: true });
  assert.deepEqual(
    texts(sections).sort(),
    texts(rules.filter(({ source }) => source !== "api.ts")).sort(),
  );
});

test("A key is the same for a copy, and an id survives other edits", (box) => {
  const body = "Intro.\n## A\n- One\n- Two\n## B\n- One\n- Two\n## B\n- One\n- Two\n";
  const field = (name, text) => read(box, text).sections.map((section) => section[name]);
  const keys = field("key", body);
  assert.deepEqual([new Set(keys).size, new Set(field("id", body)).size], [4, 4]);
  for (
    const copy of [
      `# AGENTS.md\n${body}`,
      `---\ndescription: Ours\n---\n# Shop\n${body}`,
      body.replaceAll("- ", "* ").replaceAll("\n", "\r\n"),
    ]
  ) assert.deepEqual(field("key", copy), keys, copy);
  const edited = `# Shop\n${body.replace("## A\n- One", "## New\nText.\n## A\n- Other")}`;
  assert.deepEqual(field("id", edited).toSpliced(1, 1), field("id", body));
});

test("Every piece fits any block, and knows its lines and bytes", (box) => {
  const random = new Random(10);
  const encode = (text) => new TextEncoder().encode(text);
  let cut = 0;
  for (let round = 0; round < 60; round++) {
    let count = 0;
    const words = () =>
      `w${count++}w ${random.pick(["plain ", "漢字", "😀", "é"]).repeat(random.below(90))}`;
    const some = (most, line) => [line(), ...random.list(most, line)].join("\n");
    const text = random.list(12, () =>
      random.pick([
        () => `${"#".repeat(1 + random.below(3))} w${count++}w`,
        () => `w${count++}w:`,
        () => some(40, words),
        () => some(40, () => `${random.pick(["- ", "\n* "])}${words()}\n\t- ${words()}`),
        () => `~~~\n${some(300, () => `w${count++}w${"\n".repeat(random.below(20))}`)}\n~~~`,
        () => `|a|\n|-|\n${some(60, () => `|${words()}|`)}`,
      ])()).join("\n\n").replaceAll("\n", random.pick(["\n", "\r\n"]));
    const bom = random.pick(["", "\ufeff"]);
    const { sections, error } = read(box, bom + text);
    const lines = text.split("\n");
    assert.equal(error, undefined);
    for (const { text, endLine, endByte } of sections) {
      assert.ok(text.length <= 4000 && encode(text).length + 4 * text.split("\n").length <= 9000);
      assert.equal(
        endByte,
        encode(bom + lines.slice(0, endLine).join("\n").replace(/\r$/, "")).length,
      );
    }
    lines.forEach((content, at) => {
      const word = /w\d+w/.exec(content)?.[0];
      const covering = sections.filter(({ line, endLine }) => line <= at + 1 && at < endLine);
      if (word) {
        assert.deepEqual(
          covering.map(({ text }) => text.includes(word)),
          [true],
          `${round} ${word}`,
        );
      }
    });
    assert.ok(sections.reduce((sum, { size }) => sum + size, 0) <= text.length);
    cut += sections.length - new Set(sections.map(({ title }) => title)).size;
  }
  assert.ok(cut > 100);
});

test("What cannot be read costs only itself", async (box) => {
  const folder = box.path(".claude/rules");
  box.write(`${folder}/big.md`, "x".repeat(1024 * 1024 + 1));
  box.write(`${folder}/conflict.md`, "---\n<<<<<<< HEAD\npaths: a\n=======\n>>>>>>> b\n---\n");
  box.write(`${folder}/fine.md`, "---\npaths: ../a/**\n---\n@conflict.md\n```\n<<<<<<< HEAD\n```");
  box.write(`${folder}/lines.md`, "- a\n".repeat(25_000));
  await box.must(["mkfifo", `${folder}/pipe.md`]);
  for (
    const [name, target] of Object.entries({
      "again": ".",
      "loop.md": "loop.md",
      "out.md": box.write(`${box.folder}/out.md`, "Out."),
      "secret.md": "../../.git/config",
    })
  ) Deno.symlinkSync(target, `${folder}/${name}`);
  const files = await cachedFilesIn(open(box), [""]);
  const errors = [
    /1 MiB/,
    /conflict.md:2 .*conflict/,
    /^$/,
    /25,000 lines/,
    /broken link/,
    /out of the/,
    /plain/,
    /hidden/,
  ];
  assert.equal(files.length, errors.length);
  files.forEach(({ error = "", sections }, at) => {
    assert.match(error, errors[at]);
    assert.equal(sections.length, error ? 0 : 1);
  });
  assert.match(files[2].refusedGlobs.join(), /'\.\.\/a\/\*\*'/);
  assert.deepEqual(await cachedFilesIn(open(box), [""]), files);
});

test("Reading stops at a limit, and names the files past it", async (box) => {
  box.write("big.txt", "\0".repeat(1024 * 1024));
  for (const name of ["1", "2", "3", "4", "5"]) {
    Deno.mkdirSync(box.path(".claude/rules"), { recursive: true });
    Deno.symlinkSync("../../big.txt", box.path(`.claude/rules/${name}.md`));
  }
  box.write("a/AGENTS.md", "Text.");
  const files = await cachedFilesIn(open(box), ["", "a"]);
  assert.deepEqual(sources(files.filter(({ error }) => /before it are too large/.test(error))), [
    ".claude/rules/5.md",
    "a/AGENTS.md",
  ]);
});

test("A list of globs that is too long is refused at once, and a list nested too deeply", (box) => {
  const rule = (text) => {
    box.write(".claude/rules/a.md", text);
    box.write(".claude/rules/b.md", "Still read.");
    const [file, next] = readRuleFilesIn(open(box), [""]);
    assert.deepEqual(texts(next.sections), ["Still read."]);
    return file;
  };
  const globs = (list) => rule(`---\npaths: ${list}\n---\nText.`);
  assert.match(globs(`a${",".repeat(40_000)}b`).error, /a.md:2 has too long a list of globs/);
  assert.deepEqual(globs(`a${",".repeat(19_000)}b`).globs, ["a", "b"]);

  const list = (lines, depthOf, indent = "  ") =>
    Array.from({ length: lines }, (_, at) => `${indent.repeat(depthOf(at))}- item\n`).join("");
  assert.match(rule(list(200, (at) => at)).error, /a.md:81 is nested too deeply/);
  for (
    const text of [
      list(4800, (at) => at % 200),
      list(9000, (at) => at % 200, "\t"),
      `${"- ".repeat(39)}x\n`.repeat(12_000),
      `${"- ".repeat(39)}x\n${"word ".repeat(200_000)}`,
    ]
  ) assert.match(rule(text).error, /lists are too long for their depth/);
  assert.equal(rule(list(3000, (at) => at % 6)).error, undefined);
});

test("Only so many patterns are compiled, and a small check after them still counts", (box) => {
  const comments = (count, valuesOf) =>
    Array.from({ length: count }, (_, n) => `- Rule.\n  <!-- bee: ${valuesOf(n)} -->\n`).join("");
  const twenty = (key, value) => (n) =>
    numbered(20, value).map((one) => `${key}="${one}${n}"`).join(" ");
  for (
    const [valuesOf, most] of [
      [twenty("content", "a[b-z]+"), 110],
      [twenty("command", "g {a,b}"), 110],
      [twenty("content", "[a-z]{900}"), 10],
      [(n) => `content="(?i)${"[b-\\x{1e900}]".repeat(30)}${n}"`, 5],
    ]
  ) {
    const { checks, badChecks } = read(
      box,
      comments(499, valuesOf) + comments(1, () => 'command="npm i" deny'),
    );
    assert.ok(checks.length > 1 && checks.length <= most + 1, `${checks.length}`);
    assert.equal(checks.at(-1).settings.deny, true);
    assert.equal(badChecks.length, 500 - checks.length);
    assert.match(badChecks[0].cause, /too many patterns/);
  }
  const usual = read(
    box,
    comments(500, (n) => `path="src/**/*.ts" content="\\bconsole\\.log${n}\\("`),
  );
  assert.deepEqual([usual.checks.length, usual.badChecks], [500, []]);
});

test("Checks count towards the limit of all rule files", (box) => {
  const values = numbered(20, "g").map((one) => `command="${one}"`).join(" ");
  for (const name of numbered(9)) {
    box.write(`.claude/rules/${name}.md`, `- Rule.\n  <!-- bee: ${values} -->\n`.repeat(200));
  }
  const files = readRuleFilesIn(open(box), [""]);
  assert.equal(files.filter(({ error }) => /before it are too large/.test(error)).length, 5);
});

test("No edit and no damage makes the cache give another result", async (box) => {
  const random = new Random(11);
  const workspace = open(box);
  const names = ["CLAUDE.md", "a/AGENTS.md", ".claude/rules/r.md", "x.md", "a/x.md", "y"];
  const lines = ["One.\n", "Two.\n", "# Tïtle\n", "\n@x.md\n\n", "\n@y\n\n", "<<<<<<< a\n"];
  const folder = `${box.beeHome}/cache/rule-files`;
  const damage = (change) => () => {
    for (const { name } of listFolder(folder)) {
      box.write(`${folder}/${name}`, change(box.read(`${folder}/${name}`)));
    }
  };
  const replace = (make) => (file) => {
    removeFile(file);
    make(file);
  };
  const steps = [
    replace((file) => box.write(file, random.text(lines, 4))),
    replace((file) => box.write(file, random.text(lines.slice(0, 5), 6))),
    replace((file) => Deno.symlinkSync(box.path(random.pick(names)), file)),
    removeFile,
    (file) => {
      const info = stat(file);
      if (!info) return;
      box.write(file, box.read(file).replace(/One|Two/g, (word) => word === "One" ? "Two" : "One"));
      Deno.utimeSync(file, info.atime, info.mtime);
    },
    damage((text) => random.pick([text.replaceAll("One", "Six"), text.slice(0, 99), "{}"])),
  ];
  for (const name of names) box.write(name, "One.\n");
  for (let round = 0; round < 400; round++) {
    random.pick(steps)(box.path(random.pick(names)));
    const expected = readRuleFilesIn(workspace, ["", "a"]);
    const parallel = await Promise.all([1, 2].map(() => cachedFilesIn(workspace, ["", "a"])));
    assert.deepEqual(parallel, [expected, expected], `round ${round}`);
  }
});

test("An unchanged folder is served from the cache, which may also be unwritable or absent", async (box) => {
  const expected = [read(box, "Text.")];
  const inodes = () => Object.keys(box.snapshot()).map((file) => Deno.statSync(file).ino);
  await cachedFilesIn(open(box), [""]);
  const before = inodes();
  assert.deepEqual([await cachedFilesIn(open(box), [""]), inodes(), before.length], [
    expected,
    before,
    1,
  ]);
  for (const home of [undefined, box.write(`${box.folder}/a-file`)]) {
    assert.deepEqual(await cachedFilesIn({ ...open(box), home }, [""]), expected);
  }
});

test("A cache keeps to its version and its limit", async (box) => {
  const cache = (version) => new CacheFile(box.beeHome, "kind", "key", version);
  for (const name of numbered(MAX_CACHE.files)) box.write(`${box.beeHome}/cache/kind/${name}`);
  await cache("1").write(["é"]);
  assert.deepEqual([await cache("1").read(), await cache("2").read()], [["é"], undefined]);
  assert.equal(listFolder(`${box.beeHome}/cache/kind`).length, MAX_CACHE.files / 2 + 1);
});

test("A source has changed once its text or its reach is edited", async (box) => {
  const [file, text] = [
    ".claude/rules/a.md",
    "---\npaths: a/**\n---\n## A\n79 @x.ts\n## B\nTwo.\n",
  ];
  box.write(".claude/rules/x.ts", "export {};");
  Deno.utimeSync(box.write(file, text), 0, 0);
  const { rules } = await importFiles(open(box));
  assert.deepEqual(changedSources(open(box), rules.slice(1)), []);
  for (
    const [edited, expected] of [
      [text.replaceAll("\n", "\r\n"), []],
      [text.replace("79", "100"), [file]],
      [text.replace("a/**", "b/**"), [file]],
      [`${text}## C\nThree.`, [file]],
      [`${text}<<<<<<< HEAD`, [file]],
    ]
  ) {
    const later = new Date(Date.now() + 60_000);
    Deno.utimeSync(box.write(file, edited), later, later);
    assert.deepEqual(changedSources(open(box), rules), expected, edited);
  }
  Deno.removeSync(box.path(file));
  assert.deepEqual(changedSources(open(box), rules), []);
});

test("A byte that is not UTF-8 costs no check, and gives a warning", (box) => {
  const latin1 = (text) => Uint8Array.from(text, (char) => char.charCodeAt(0));
  const text = '# A\r\nCafé.\r\n<!-- bee: path="a" -->\r\n# B\r\nB.\r\n<!-- bee: content="é!" -->';
  const { sections, checks, badChecks, warnings } = read(box, latin1(text));
  assert.deepEqual(texts(checks), ["Caf\ufffd."]);
  assert.deepEqual(sections.map(({ endByte }) => endByte), [10, text.indexOf("B.") + 2]);
  assert.partialDeepStrictEqual(warnings, [{ code: "bad_encoding", line: 2 }]);
  assert.match(badChecks[0].cause, /content is not valid UTF-8/);
});

test("A main file of one short paragraph is a pointer, however it is wrapped", (box) => {
  for (
    const [text, expected] of [
      ["See AGENTS.md.", "AGENTS.md"],
      ["# Claude\n\nAll guidance for this project is\nin AGENTS.md.", "AGENTS.md"],
      ["- Read\n  AGENTS.md.", "AGENTS.md"],
      ["See AGENTS.md.\n\nUse pnpm.", undefined],
      ["- See AGENTS.md.\n- Use pnpm.", undefined],
    ]
  ) assert.equal(read(box, text).pointsTo, expected, text);
});
