import assert from "node:assert/strict";
import { RE2JS } from "re2js";
import { compilePattern } from "../../lib/match/regex/pattern.ts";
import { mayMatch } from "../../lib/match/regex/pretest.ts";
import { ODD } from "../support/fuzz.ts";
import { Random } from "../support/random.ts";

// A pattern, a line that it matches, and one that the pre-test already rejects.
const TABLE = [
  ["GetCollection", "db.GetCollection()", "getcollection"],
  ["console\\.log\\(", "console.log(1)", "console_log("],
  ["\\bany\\b", "x: any;", "an y"],
  ["colou?r", "color", "col"],
  ["TODO|FIXME", "// FIXME", "TO DO"],
  ["(var|let) +x_", "var  x_", "var x"],
  ["^\\s*import .* from 'lodash'$", " import _ from 'lodash'", "import _ from 'x'"],
  ["[]|(]+ab{0,2}", "|a", "|b"],
  ["я😀?", "я", "😀"],
  ["(?i)(password|secret)\\s*[:=]", "SECRET = 1", "const a = 1;"],
  ["\\b\\d{3}-\\d{4}\\b", "call 555-0100", "55-0100"],
  ["[ \\t]+$", "a ", "a b"],
  ["^.{8,}$", "12345678", "1234567"],
  ["[^\\x00-\\x7F]", "é", "e"],
];

Deno.test("A pattern matches a line, and the pre-test rejects one that lacks a piece of it", async () => {
  for (const [pattern, yes, no] of TABLE) {
    const test = await compilePattern(pattern);
    assert.deepEqual(
      [test(yes), mayMatch(pattern, `x\n${yes}\n`), test(no), mayMatch(pattern, no)],
      [true, true, false, false],
      pattern,
    );
  }
  assert.ok((await compilePattern("(?i)todo"))("TODO"));
});

Deno.test("What the engine cannot do is refused with the cause", async () => {
  for (
    const [pattern, message] of [
      ...["a(?=b)", "a(?!b)", "(?<=a)b", "(?<!a)b"].map((text) => [text, /looks ahead or behind/]),
      ...["(a)\\1", "(?<n>a)\\k<n>"].map((text) => [text, /back-reference/]),
      ["a{1000}b{1000}c{1000}", /too complex/],
      ["(a{100}){100}", /up to 1,000/],
      ["get(", /missing closing \).*escape a special character/],
      ["*.ts", /missing argument to repetition operator at \*/],
      ["", /is empty/],
      ["a\nb", /line break/],
      ["a".repeat(513), /512 characters/],
    ]
  ) await assert.rejects(compilePattern(pattern), { code: "usage", message }, pattern);
});

Deno.test("The shortcuts never disagree with the engine", async () => {
  const random = new Random(4);
  const pieces = [
    ..."aaabbbA.^$|()*+?[]{}\\-: ,1😀",
    ..."(?i) (?: (?s) (?P<n> {0} {1,2} {,1} [^a] [[:alpha:]] [: \\b \\d \\. \\x61 \\141 \\pL \\Q \\E"
      .split(" "),
    ..."(?i: (?-i) (?m) {2} {01} {2,} \\B \\s \\S \\w \\W \\A \\z [a-b] [^\\s] [\\w-.] [^\\W] k ſ"
      .split(" "),
  ];
  const seen = { matched: 0, rejected: 0 };
  for (let round = 0; round < 15_000; round++) {
    const pattern = random.text(round % 10 ? pieces : ODD, 7);
    const test = await compilePattern(pattern).catch((error) => assert.equal(error.code, "usage"));
    if (!test) continue;
    const regex = RE2JS.compile(pattern);
    for (let lines = 0; lines < 8; lines++) {
      const line = random.text([..."aabbA1.😀 \u00a0\r\nſ\u212a", ...pattern], 6);
      assert.equal(test(line), regex.test(line), JSON.stringify([pattern, line]));
      if (test(line)) {
        assert.ok(mayMatch(pattern, `x\n${line}\nx`), JSON.stringify([pattern, line]));
      }
      if (test(line)) seen.matched++;
      if (!mayMatch(pattern, line)) seen.rejected++;
    }
  }
  assert.ok(seen.matched > 2000 && seen.rejected > 2000, JSON.stringify(seen));
});

Deno.test("(a+)+$ reads each character of a 1 MB line a few times at most", async () => {
  const test = await compilePattern("(a+)+$");
  const line = `${"a".repeat(1_000_000)}\r!`;
  const { charCodeAt } = String.prototype;
  let reads = 0;
  String.prototype.charCodeAt = function (at) {
    assert.ok(++reads <= 5 * line.length);
    return charCodeAt.call(this, at);
  };
  try {
    assert.equal(test(line), false);
  } finally {
    String.prototype.charCodeAt = charCodeAt;
  }
  assert.ok(reads >= line.length, `${reads} reads`);
});

Deno.test("An optional group may be left out", async () => {
  for (
    const [pattern, line] of [
      ["TODO(\\(\\w+\\))?:", "// TODO: x"],
      ["(https?://)?example\\.com", "example.com"],
      ["(feat|fix)(\\(.*\\))?: ", "fix: a"],
      ["a(b|cd){0,2}e(fg)*", "ae"],
    ]
  ) assert.ok((await compilePattern(pattern))(line), pattern);
});

// Each atom, with the characters that it matches.
const ATOMS = [
  ...[..."abck:1 é😀"].map((char) => [char, char]),
  ...[..."().|"].map((char) => [`\\${char}`, char]),
  ...Object.entries({ "\\w": "aZ_7", "\\d": "07", "\\s": " \t", "\\S": "x(", "\\W": "-ſ" }),
  ...Object.entries({ ".": "q😀\r", "[a-c]": "ac", "[^a]": "bA", "[)|]": ")|", "\\x41": "A" }),
];
const REPEATS = [["?", 0, 1], ["*", 0, 2], ["+", 1, 3], ["{2}", 2, 2], ["{0,2}", 0, 2], [
  "{0}",
  0,
  0,
]]
  .flatMap(([text, ...range]) => [[text, ...range], [`${text}?`, ...range]]);

/** A well-formed pattern, and a function that makes up text which it is likely to match. */
function randomPattern(random: Random, depth: number) {
  const single = () => {
    if (depth > 0 && random.below(3) === 0) {
      const { source, sample } = randomPattern(random, depth - 1);
      return { source: `${random.pick(["(", "(", "(?:", "(?i:", "(?s-i:"])}${source})`, sample };
    }
    const [source, characters] = random.pick(ATOMS);
    return { source, sample: () => random.pick([...characters]) };
  };
  const term = () => {
    if (random.below(12) === 0) {
      return { source: random.pick(["^", "$", "\\b", "\\B", "(?i)", "(?U)"]), sample: () => "" };
    }
    const { source, sample } = single();
    const [repeat, least, most] = random.below(2) ? ["", 1, 1] : random.pick(REPEATS);
    const times = () => least + random.below(most - least + 1);
    return {
      source: source + repeat,
      sample: () => Array.from({ length: times() }, sample).join(""),
    };
  };
  const alternatives = Array.from(
    { length: random.pick([1, 1, 2, 3]) },
    () => [term(), ...random.list(3, term)],
  );
  return {
    source: alternatives.map((terms) => terms.map(({ source }) => source).join("")).join("|"),
    sample: () => random.pick(alternatives).map(({ sample }) => sample()).join(""),
  };
}

Deno.test("The pre-test rejects no line that the engine matches", () => {
  const random = new Random(26);
  let matched = 0;
  for (let round = 0; round < 3000; round++) {
    const { source, sample } = randomPattern(random, 2);
    const pattern = random.pick(["", "", "(?i)", "(?m)", "(?s)"]) + source;
    const regex = RE2JS.compile(pattern);
    for (
      const line of [sample(), sample().toUpperCase(), `x ${sample()} y`, sample().slice(0, 3)]
    ) {
      if (!line.isWellFormed() || !regex.test(line)) continue;
      matched++;
      const texts = [line, `x\n${line}\nx`];
      assert.ok(texts.every((text) => mayMatch(pattern, text)), JSON.stringify([pattern, line]));
    }
  }
  assert.ok(matched > 6000, `${matched} lines matched`);
});
