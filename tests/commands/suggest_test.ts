// `bee suggest`: what it shows, and what `--write` does to a file.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { shellQuote } from "../../lib/util/text.ts";
import { test } from "../support/sandbox.ts";

const WRITTEN = `---
description: House rules
---
# Rules é

Never run
\`make one\`.
<!-- bee: command="make one" -->

- Care:
  * Never run \`make two\`.
    <!-- bee: command="make two" -->
    - It is slow.

10. Never run \`make three\`.
    <!-- bee: command="make three" -->
11. [ ] Never run \`make four\`.
    <!-- bee: command="make four" -->

> Note.
>
> - Never run \`make five\`.
>   <!-- bee: command="make five" -->

-\tDo not edit \`gen/\`.
 \t<!-- bee: path="gen/**" -->`;
const PLAIN = WRITTEN.replace(/\n.*<!-- bee.*/g, "");
const TWO = "- Never run `make one`.\n- Never run `make two`.\n";

const FORMS = {
  "no final newline": (text) => Buffer.from(text),
  "CRLF and a BOM": (text) => Buffer.from(`\ufeff${text}\n`.replaceAll("\n", "\r\n")),
  "CR": (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "UTF-16 LE": (text) => Buffer.from(`\ufeff${text}\n`, "utf16le"),
  "UTF-16 BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

const found = async (box, ...args) => (await box.json(["suggest", ...args])).suggestions;

for (const [form, encode] of Object.entries(FORMS)) {
  test.inProcess(`--write adds only the comments to a file with ${form}`, async (box) => {
    box.write("AGENTS.md", encode(PLAIN));
    const proposed = await found(box);
    assert.deepEqual(proposed.map(({ line }) => line), [6, 10, 13, 14, 18, 20]);
    assert.deepEqual(await found(box, "--write", "--all"), proposed);
    assert.deepEqual(Buffer.from(Deno.readFileSync(box.path("AGENTS.md"))), encode(WRITTEN));
    assert.deepEqual(await found(box), []);
    await box.ok(["config", "set", "ruleFiles", "follow"]);
    const { rules } = await box.json(["rule", "list"]);
    for (const { id, text } of proposed) {
      assert.equal(rules.find((rule) => rule.id === id)?.text, text);
    }
  });
}

test.inProcess("A link stays a link, and a copy of a sentence is proposed once", async (box) => {
  box.write("docs/rules.md", TWO);
  box.write("GEMINI.md", TWO);
  Deno.symlinkSync("docs/rules.md", box.path("AGENTS.md"));
  box.write("CLAUDE.md", "@AGENTS.md\n");
  const sources = (await found(box, "--write", "--all")).map(({ source }) => source);
  assert.deepEqual(sources, ["docs/rules.md", "docs/rules.md"]);
  assert.ok(Deno.lstatSync(box.path("AGENTS.md")).isSymlink);
  assert.equal(box.read("GEMINI.md"), TWO);
  assert.deepEqual(await found(box), []);
});

test.inProcess("A sentence with a check, even a broken one, gets no other", async (box) => {
  box.write(
    "AGENTS.md",
    'Never run `make a`. <!-- bee: command="x" -->\n\nNever run `make b`.\n\n<!-- bee: oops -->\n',
  );
  assert.deepEqual(await found(box), []);
});

test.inProcess("An obligation is for the sources of its folder, or its file's globs", async (box) => {
  box.write("a.go");
  box.write("web/a.ts");
  box.write("web/AGENTS.md", "Run `make web` before committing.\n");
  box.write(".claude/rules/db.md", "---\npaths: db/**\n---\nRun `make db` before pushing.\n");
  assert.deepEqual((await found(box)).map(({ comment }) => comment), [
    '<!-- bee: needs-run="make db" before="git push" -->',
    '<!-- bee: path="*.ts" needs-run="make web" before="git commit" -->',
  ]);
});

test.inProcess("--write takes ids, and without any is wrong usage in a pipe", async (box) => {
  box.write("AGENTS.md", TWO);
  const [first, second] = await found(box);
  for (const args of [["--write"], ["--all"], ["--prompt", "--write"], ["--write", "--all", "a"]]) {
    assert.equal((await box.bee(["suggest", ...args])).code, 2, args.join(" "));
  }
  assert.equal((await box.json(["suggest", "--write", first.id, "nope"])).error.code, "not_found");
  assert.equal(box.read("AGENTS.md"), TWO);
  assert.match(await box.ok(["suggest", "--write", second.id.slice(0, 5)]), /Wrote 1 check/);
  assert.deepEqual(await found(box), [first]);
});

test("On a terminal, --write asks about each", async (box) => {
  box.write("AGENTS.md", TWO);
  const line = [...box.program, "suggest", "--write"].map(shellQuote).join(" ");
  await box.must(["script", "-qec", line, "/dev/null"], { stdin: "n\ny\n" });
  assert.equal(box.read("AGENTS.md"), `${TWO}  <!-- bee: command="make two" -->\n`);
});

test.inProcess("A sentence is shown escaped, and an unreadable file is named", async (box) => {
  box.write("AGENTS.md", "Never run `make one`. \x1b[2J\n");
  box.write("CLAUDE.md", new Uint8Array([0, 1]));
  const { stdout, stderr } = await box.bee(["suggest"]);
  assert.match(stdout, /AGENTS\.md:1\n.*`make one`\. \\x1b\[2J\n.*command="make one"/);
  assert.match(stdout + stderr, /CLAUDE\.md is a binary file/);
});

test.inProcess("Every example of --prompt is a check that bee reads", async (box) => {
  const [, examples] = /```markdown\n([^]*?)```/.exec(await box.ok(["suggest", "--prompt"]))!;
  box.write("AGENTS.md", examples);
  const { findings, counts } = await box.json(["check"]);
  assert.deepEqual(findings, []);
  assert.equal(counts.checks, examples.match(/<!-- bee:/g)!.length);
});

test.inProcess("Each suggestion shows what it would have caught", async (box) => {
  box.write("AGENTS.md", TWO);
  const call = { type: "tool_use", id: "t1", name: "Bash", input: { command: "make two now" } };
  const records = [["user", "Build it."], ["assistant", [call]]].map(([type, content], at) =>
    JSON.stringify({
      ...{ type, uuid: `u${at}`, sessionId: "s", cwd: box.repo },
      ...{ timestamp: new Date().toISOString(), message: { role: type, content } },
    })
  );
  const folder = `${box.home}/.claude/projects/${box.repo.replace(/[^a-zA-Z0-9]/g, "-")}`;
  Deno.mkdirSync(folder, { recursive: true });
  Deno.writeTextFileSync(`${folder}/s.jsonl`, `${records.join("\n")}\n`);
  const shown = await box.ok(["suggest"]);
  assert.match(shown, /make one" -->\n {2}It would never have fired/);
  assert.match(shown, /make two" -->\n.* fired 1 time, in 1 session:\n.*claude.*: make two …\n/);
});

test.inProcess("Every kind of proposal can be replayed and shown", async (box) => {
  box.write(
    "AGENTS.md",
    "- Do not edit `gen/`.\n- Never run `make a`.\n- Run `make b` before pushing.\n",
  );
  assert.equal((await box.ok(["suggest"])).match(/<!-- bee: /g)!.length, 3);
});
