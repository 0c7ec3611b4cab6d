import assert from "node:assert/strict";
import { bytes, characters, escapedCharacters } from "../lib/agents/size_limit.ts";
import { blockText } from "../lib/delivery/block.ts";
import { DEFAULTS } from "../lib/model/config.ts";
import { Context } from "../lib/model/context.ts";
import { BeeError } from "../lib/base/errors.ts";
import { globPath, matchPatterns, samplePaths, validatePattern } from "../lib/glob/match.ts";
import { isPlainPattern, parsePattern, splitPatterns } from "../lib/glob/syntax.ts";
import { readItem } from "../lib/model/item.ts";
import { patchFiles } from "../lib/edits/patch.ts";
import { EMPTY_RECORD, parseRecord } from "../lib/model/log_record.ts";
import { shellWrites } from "../lib/shell/writes.ts";
import { plan } from "../lib/delivery/plan.ts";
import { globsOf, readFrontMatter } from "../lib/rule_files/front_matter.ts";
import { readBlocks } from "../lib/rule_files/markdown.ts";
import { passages } from "../lib/rule_files/sections.ts";
import { days, tally } from "../lib/reports/tally.ts";
import { Random } from "./support/random.ts";

const ODD = [..."ab1 \t\n\r\0\\'\"`$#!*?/.,-:;&|()[]{}<>=~^@яß漢", "😀", "\ud800", "\u0301"];

Deno.test("Every candidate is sent, withheld or held, and no block passes its limit", () => {
  const random = new Random(1);
  const seen = { sent: 0, withheld: 0, held: 0, refused: 0 };
  for (let round = 0; round < 300; round++) {
    let next = 0x10000000;
    const fields = () => ({
      id: (next++).toString(16),
      text: `x${random.text(ODD, random.pick([10, 200, 1500]))}`,
    });
    const path = () => ({ paths: ["*"], gate: random.below(4) === 0 });
    const scoped = () =>
      random.pick([{ scope: "always" }, { scope: "session" }, { scope: "prompt" }, path()]);
    const rules = random.list(30, () => readItem("rules", { ...fields(), ...scoped() }, "project"));
    const notes = random.list(10, () => readItem("notes", fields(), "project"));
    const config = {
      ...DEFAULTS,
      delivery: random.pick(["fixed", "adaptive"]),
      repeatEvery: 1 + random.below(3),
    };
    for (const key in config) if (key.startsWith("caps")) config[key] = random.below(8);
    const limit = random.pick([bytes, characters, escapedCharacters])(
      random.pick([0, 100, 700, 3000, 10_000]),
    );
    const context = new Context();
    for (let turn = 0; turn < 8; turn++) {
      const occasion = random.pick(["session", "prompt", "write"]);
      const files = new Map([...rules, ...notes].map((item) => [item, new Set([`f${turn % 2}`])]));
      const candidates = { rules, notes, files, damaged: random.pick([[], ["rules.json"]]) };
      const block = plan({
        occasion,
        candidates,
        config,
        limit,
        context,
        canRefuse: occasion === "write",
      });
      const ids = (lists) => Object.values(lists).flat().map(({ id }) => id);
      const [sent, withheld, held] = [ids(block.sent), ids(block.withheld), ids([block.held])];
      assert.ok(limit.measure(blockText(block.lines)) <= limit.max);
      assert.deepEqual(block.lines.flatMap(({ id }) => id ?? []), sent);
      for (const name of ["rules", "notes"]) {
        assert.ok(block.sent[name].length <= config[`caps.${occasion}.${name}`]);
      }
      const all = [...sent, ...withheld, ...held];
      assert.equal(new Set(all).size, all.length);
      const scopes = occasion === "write" ? ["file"] : ["always", occasion];
      const wanted = [...rules.filter(({ scope }) => scopes.includes(scope)), ...notes];
      // A refusal carries only its gates; the rest are decided when the write is tried again.
      if (block.refused) assert.ok(block.sent.rules.every(({ gate }) => gate));
      else assert.deepEqual(wanted.filter(({ id }) => !all.includes(id)), []);
      for (const [name, count] of Object.entries({ sent, withheld, held })) {
        seen[name] += count.length;
      }
      seen.refused += Number(block.refused);
    }
  }
  assert.ok(Object.values(seen).every((count) => count > 50), JSON.stringify(seen));
});

/** Feeds a reader short random texts, and long repeats that would stall one that backtracks. */
function fuzz(name, pieces, read, repeats = 20_000) {
  Deno.test(`The ${name} reader takes any input`, () => {
    const random = new Random(name.length);
    const alphabet = [...ODD, ...pieces, ...pieces];
    const inputs = [
      ...Array.from({ length: 3000 }, () => random.text(alphabet, 14)),
      ...[...ODD, ...pieces].map((piece) => `${random.pick(pieces)}${piece.repeat(repeats)}x`),
      ...Array.from({ length: 30 }, () => random.text(alphabet, 3).repeat(repeats / 2)),
    ];
    for (const input of inputs) {
      try {
        read(input, random);
      } catch (error) {
        assert.ok(
          error instanceof BeeError,
          `${JSON.stringify(input.slice(0, 80))}: ${error.stack}`,
        );
      }
    }
  });
}

fuzz("glob", ["**", "[a-z]", "[!", "{a,b}", "[:alpha:]", "/"], (input, random) => {
  // What passes the quick check must also pass the parser.
  validatePattern(input);
  assert.doesNotThrow(() => samplePaths(input));
  const literals = matchPatterns(
    splitPatterns(input).slice(0, 100),
    globPath(random.text(ODD, 12)),
  );
  assert.ok(literals === undefined || literals >= 0);
});

fuzz(
  "shell",
  ["cd ", "tee ", "sed -i ", "cp ", " > ", "<<E\n", "\nE\n", "$(", "((", "[[ ", "-t "],
  (input) => {
    const files = shellWrites(input, {
      cwd: "/r",
      home: "/h",
      isFolder: () => false,
      namesIn: () => ["a"],
    });
    assert.ok(files.every((file) => /^(\/|[A-Z]:)/.test(file)));
  },
);

fuzz("patch", ["*** Add File: ", "\n*** Move to: ", "\n"], (input) => {
  assert.ok(patchFiles(input).every((file) => file !== "" && !file.includes("\n")));
});

fuzz("front matter", ["\nglobs: ", "\npaths:\n", "\n  - ", '["', "\n---\n"], (input) => {
  const text = `---\nglobs: ${input}\n---\nBody`;
  const frontMatter = readFrontMatter(text);
  assert.equal(frontMatter.body.split("\n").length, text.split("\n").length);
  assert.ok(globsOf(frontMatter).every(({ glob }) => glob !== ""));
});

fuzz("Markdown", [
  "\n# ",
  "\n### ",
  "\n- ",
  "\n  - ",
  "\n```\n",
  "\n\n",
  "|a|\n|-|\n",
  "> ",
  "1. ",
  "<!--",
], (input) => {
  for (const { text } of passages(readBlocks("file", input))) assert.ok(text.length <= 4000);
}, 5000);

fuzz("log", ['"', "null", "[]", "{}", "1e99", '"+275760-09-13"', '"rule"'], (input, random) => {
  const line = JSON.stringify({
    ...EMPTY_RECORD,
    surface: "write",
    withheld: [{ kind: "rule", reason: "r", ids: ["a"] }],
  });
  const parts = line.split(/(?<=[:,])/);
  const record = parseRecord(parts.with(random.below(parts.length), `${input},`).join(""));
  if (record) assert.ok(tally([record]).withheld.length <= 1 && days([record]).length <= 1);
});

Deno.test("A pattern that passes as plain is one well-formed pattern", () => {
  const random = new Random(9);
  const pieces = [..."a./*!,{}[]\\\n", "{a,b}", "**", "..", "src/"];
  const plain = Array.from({ length: 20_000 }, () => random.text(pieces, 6)).filter(isPlainPattern);
  assert.ok(plain.length > 1000);
  for (const pattern of plain) {
    assert.ok(parsePattern(pattern).length > 0 && splitPatterns(pattern).length <= 1, pattern);
  }
});
