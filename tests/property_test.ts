import { claude } from "../lib/agents/claude/adapter.ts";
import assert from "node:assert/strict";
import { bytes, characters, escapedCharacters } from "../lib/agents/size_limit.ts";
import { textOf } from "../lib/delivery/lines.ts";
import { linesOf } from "../lib/delivery/reply.ts";
import { DEFAULTS } from "../lib/model/config.ts";
import { Context } from "../lib/model/context.ts";
import { BeeError } from "../lib/base/errors.ts";
import { globPath, matchPatterns, samplePaths, validatePattern } from "../lib/glob/match.ts";
import { isPlainPattern, parsePattern, splitPatterns } from "../lib/glob/syntax.ts";
import { readItem } from "../lib/model/item.ts";
import { patchFiles } from "../lib/edits/patch.ts";
import { EMPTY_RECORD, parseRecord } from "../lib/model/log_record.ts";
import { shellWrites } from "../lib/shell/writes.ts";
import { step } from "../lib/delivery/step.ts";
import { globsOf, readFrontMatter } from "../lib/rule_files/front_matter.ts";
import { readBlocks } from "../lib/rule_files/markdown.ts";
import { passages } from "../lib/rule_files/sections.ts";
import { days, tally } from "../lib/reports/tally.ts";
import { Random } from "./support/random.ts";

const ODD = [..."ab1 \t\n\r\0\\'\"`$#!*?/.,-:;&|()[]{}<>=~^@яß漢", "😀", "\ud800", "\u0301"];

Deno.test("Every candidate is sent, withheld or known, and no block passes its limit", () => {
  const random = new Random(1);
  const seen = { sent: 0, withknown: 0, known: 0, refused: 0 };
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
      const surface = random.pick(["session", "prompt", "write"]);
      const { standing = [], fired = [] } = Object.groupBy(
        rules,
        ({ scope }) => scope === "file" ? "fired" : "standing",
      );
      const hit = { file: `f${turn % 2}`, attempt: `f${turn % 2}`, opensGate: true, early: false };
      const damaged = random.pick([[], ["rules.json"]]);
      const candidates = {
        config,
        standing: () => standing,
        startNotes: () => notes,
        relevantNotes: notes,
        fired: surface === "write" ? { rules: fired, notes } : { rules: [], notes: [] },
        hits: new Map([...fired, ...notes].map((item) => [item, [hit]])),
        writes: surface === "write",
        damaged: () => damaged,
      };
      const event = {
        session: { type: "session", history: "kept" },
        prompt: { type: "prompt", prompt: "" },
        write: { type: "tool", call: {}, canRefuse: true, canSend: true },
      }[surface];
      const before = context.copy();
      const reply = step({ ...claude, limit: () => limit }, candidates, context, event);
      assert.deepEqual(context, before);

      const ids = (field) =>
        reply.blocks.flatMap((block) => Object.values(block[field]).flat()).map(({ id }) => id);
      const [sent, withheld] = [ids("sent"), ids("withheld")];
      assert.ok(limit.measure(textOf(linesOf(reply))) <= limit.max);
      assert.deepEqual(linesOf(reply).flatMap(({ id }) => id ?? []), sent);
      for (const block of reply.blocks) {
        for (const name of ["rules", "notes"]) {
          assert.ok(block.sent[name].length <= config[`caps.${block.surface}.${name}`]);
        }
      }
      const all = [...sent, ...withheld];
      assert.equal(new Set(all).size, all.length);
      const scopes = surface === "write" ? ["file"] : ["always", surface];
      const known = [...rules.filter(({ scope }) => scopes.includes(scope)), ...notes]
        .filter(({ id }) => !all.includes(id));
      // A refusal carries only its gates; the rest are decided when the write is tried again.
      if (reply.refused) assert.ok(reply.blocks[0].sent.rules.every(({ gate }) => gate));
      else assert.deepEqual(known.filter((item) => !context.lastSent(item)), []);
      for (const [name, list] of Object.entries({ sent, withheld, known })) {
        seen[name] += list.length;
      }
      seen.refused += Number(reply.refused);
      for (const entry of reply.entries) context.apply(entry);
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
    withheld: [{ kind: "rule", reason: "r", ids: ["aaaaaaaa"] }],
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
