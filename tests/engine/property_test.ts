import { claude } from "../../lib/agents/claude/adapter.ts";
import assert from "node:assert/strict";
import { bytes, characters, escapedCharacters } from "../../lib/agents/size_limit.ts";
import { textOf } from "../../lib/engine/lines.ts";
import { isWithheldOrWaiting, linesOf, wasSent } from "../../lib/engine/reply.ts";
import { DEFAULTS } from "../../lib/model/config.ts";
import { Context } from "../../lib/model/context.ts";
import {
  globPath,
  matchPatterns,
  samplePaths,
  validatePattern,
} from "../../lib/match/glob/match.ts";
import { splitPatterns } from "../../lib/match/glob/syntax.ts";
import { readItem } from "../../lib/model/item.ts";
import { EMPTY_RECORD, parseRecord } from "../../lib/model/log_record.ts";
import { noObligations } from "../../lib/engine/obligations/obligations.ts";
import { step } from "../../lib/engine/step.ts";
import { globsOf, readFrontMatter } from "../../lib/rules/markdown/front_matter.ts";
import { readBlocks } from "../../lib/rules/markdown/blocks.ts";
import { readCheckComments } from "../../lib/rules/markdown/checks.ts";
import { extractComments } from "../../lib/rules/markdown/comments.ts";
import { passages } from "../../lib/rules/markdown/sections.ts";
import { countByDay } from "../../lib/commands/steering/tally.ts";
import { countWithheld, Sends } from "../../lib/commands/steering/withheld.ts";
import { fuzz, ODD } from "../support/fuzz.ts";
import { Random } from "../support/random.ts";

Deno.test("Every candidate is sent, withheld or known, and no block passes its limit", () => {
  const random = new Random(1);
  const seen = { sent: 0, withheld: 0, known: 0, refused: 0 };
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
      const hit = { file: `f${turn % 2}`, attempt: `f${turn % 2}`, early: false };
      const damaged = random.pick([[], ["rules.json"]]);
      const candidates = {
        config,
        standing: () => standing,
        startNotes: () => notes,
        relevantNotes: notes,
        postponed: [],
        fired: surface === "write" ? { rules: fired, notes } : { rules: [], notes: [] },
        hits: new Map([...fired, ...notes].map((item) => [item, [hit]])),
        written: surface === "write" ? [hit.file] : [],
        obligations: noObligations(),
        sectionsOf: () => [],
        unreadRuleFiles: [],
        badChecks: [],
        missingFolders: [],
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

      const ids = (test) => reply.outcomes.filter(test).map(({ item }) => item.id);
      const [sent, withheld] = [ids(wasSent), ids(isWithheldOrWaiting)];
      assert.ok(limit.measure(textOf(linesOf(reply))) <= limit.max);
      assert.deepEqual(linesOf(reply).flatMap(({ id }) => id ?? []), sent);
      for (const block of reply.blocks) {
        for (const name of ["rules", "notes"]) {
          const own = ids((one) =>
            wasSent(one) && one.surface === block.surface && one.collection === name
          );
          assert.ok(own.length <= config[`caps.${block.surface}.${name}`]);
        }
      }
      const all = [...sent, ...withheld];
      assert.equal(new Set(all).size, all.length);
      const scopes = surface === "write" ? ["file"] : ["always", surface];
      const known = [...rules.filter(({ scope }) => scopes.includes(scope)), ...notes]
        .filter(({ id }) => !all.includes(id));
      // A refusal carries only its gates; the rest are decided when the write is tried again.
      if (reply.refused) assert.ok(reply.outcomes.filter(wasSent).every(({ item }) => item.gate));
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

fuzz("check comment", [
  "<!-- bee: ",
  "\n<!—bee: ",
  " -->",
  '\n  <!-- bee: path="a" -->',
  "\n- A",
  "\n\n",
  "\n```\n",
  "\n> ",
  ' path="',
  " content='",
  '" ',
  " deny",
], (input) => {
  for (const text of [input, `A\n<!-- bee: ${input} -->`, `A <!-- bee: command="${input}" -->`]) {
    const { comments, rest } = extractComments("file", text);
    const lines = text.split("\n");
    assert.equal(rest.split("\n").length, lines.length);
    assert.ok(comments.every(({ line }) => lines[line - 1].includes("<!")));
    if (comments.length === 0) assert.equal(rest, text);
    const place = { source: "file", folder: "", paths: [] };
    const { checks, badChecks } = readCheckComments(comments, place);
    assert.equal(checks.length + badChecks.length, Math.min(comments.length, 501));
  }
}, 1000);

fuzz("log", ['"', "null", "[]", "{}", "1e99", '"+275760-09-13"', '"rule"'], (input, random) => {
  const line = JSON.stringify({
    ...EMPTY_RECORD,
    surface: "write",
    withheld: [{ kind: "rule", reason: "r", ids: ["aaaaaaaa"] }],
  });
  const parts = line.split(/(?<=[:,])/);
  const record = parseRecord(parts.with(random.below(parts.length), `${input},`).join(""));
  if (!record) return;
  const records = [{ ...record, logs: [null] }];
  assert.ok(countWithheld(records, new Sends(records), () => false).length <= 1);
  assert.ok(countByDay(records).length <= 1);
});
