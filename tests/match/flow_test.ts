import assert from "node:assert/strict";
import { decidesExitStatus, runsInBackground, startsAfter } from "../../lib/match/shell/flow.ts";
import { readShell } from "../../lib/match/shell/read.ts";
import { shellQuote } from "../../lib/util/text.ts";
import { Random } from "../support/random.ts";
import { test } from "../support/sandbox.ts";

const place = { cwd: "/r", isFolder: () => false, namesIn: () => [] };

/** The runs of the programs `a` and `b` in a line. */
function runsOf(line, dialect?) {
  const runs = readShell(line, place, dialect).steps.flatMap(({ runs }) => runs);
  return ["a", "b"].map((name) => runs.find(({ command }) => command.words[0] === name));
}

const ORDER = {
  success: [
    "a && b",
    "x; a > log 2>&1 &&\n y && b | tail",
    "(cd web && a) && b",
    "{ x; a; } > log && b",
    "sudo timeout 5 a && env X=1 b",
    "sh -c 'x; a' && b",
    "a && bash -c 'x; b'",
    "out=$(a) && b",
    "a && echo $(b)",
    "! a || b",
    "if a; then b; fi",
    "if x; then y; elif ! a; then z; else b; fi",
    "if ! a; then exit 1; fi; b",
    "a || exit 1\nb",
    "a || { echo no; exit 1; }; b",
    "while a; do b; done",
    "for p in x y; do a && b; done",
    "case $x in y) a && b;; esac",
    "a && [[ -n $x ]] && b",
    "set -e; a; b",
    "set -o pipefail; a | tail && b",
    "bash -euo pipefail -c 'a | tail; b'",
  ],
  failure: ["a || b", "! a && b", "a || false || b", "until a; do b; done"],
  either: [
    "a; b",
    "a\nb",
    "a | b",
    "a & b",
    "a | tail && b",
    "a || true && b",
    "x || a && b",
    "a && x; b",
    "a && x || b",
    "a && [[ -n $x ]]; b",
    "(a; x) && b",
    "(a || exit 1); b",
    "echo $(a) && b",
    "if a; then x; fi && b",
    "if x; then a; fi && b",
    "case $x in y) a;; esac && b",
    "f() { a; } && b",
    "find . -exec a {} \\; && b",
    "set -e; a && x; b",
    "set -e; set +e; a; b",
    "(set -e); a; b",
    "set -e; sh -c 'a; b'",
    "set -e; { a; b; } || x",
  ],
};

Deno.test("A command starts after the success, the failure or either result of an earlier one", () => {
  for (const [expected, lines] of Object.entries(ORDER)) {
    for (const line of lines) assert.equal(startsAfter(...runsOf(line)), expected, line);
  }
});

Deno.test("A line's success proves a command's success only if its status depends on it", () => {
  const deciding = [
    "a",
    "x; cd web && a 2>&1 && y\n",
    "x | a",
    "time (a)",
    "bash -lc 'x && a'",
    "a; exit $?",
    "trap 'rm -r t' EXIT; exec a",
    "exec 2>&1; (trap 'exit 0' EXIT; x); a",
    "set -eo pipefail\na | tee log\nx",
  ];
  const others = ["a; x", "a | tail", "a || x", "x || a", "! a", "a &", "a & wait", "echo `a`"];
  others.push("trap 'exit 0' EXIT; a", "exec x; a");
  assert.deepEqual(
    [...deciding, ...others].filter((line) => decidesExitStatus(runsOf(line)[0])),
    deciding,
  );
});

Deno.test("A command is in the background after &, until the line waits for it", () => {
  const background = ["a &", "a && x & y", "(x; a) &", "nohup a > log &", "sh -c 'a &'; x"];
  const others = ["a", "x & a", "a &> log", "a 2>&1", "a & x & wait", "nohup a"];
  assert.deepEqual(
    [...background, ...others].filter((line) => runsInBackground(runsOf(line)[0])),
    background,
  );
});

Deno.test("PowerShell's operators and jobs are understood", () => {
  const after = (line) => startsAfter(...runsOf(line, "powershell"));
  assert.deepEqual(
    ["a && b", "a || b", "a; b", "if (x) { a } && b"].map(after),
    ["success", "failure", "either", "either"],
  );
  assert.deepEqual(
    ["a &", "Start-Job { a }", "& a", "x; a"].map((line) =>
      runsInBackground(runsOf(line, "powershell")[0])
    ),
    [true, true, false, false],
  );
});

Deno.test("A line that is too deep or was cut short proves nothing", () => {
  for (const line of [`${"{ ".repeat(5000)}a`, `a && ${"x ".repeat(150_000)}; y`]) {
    assert.equal(decidesExitStatus(runsOf(line)[0]), false);
  }
});

test.inProcess("What is claimed about seeded lines holds when bash runs them", (box) => {
  const random = new Random(1);
  const list = (depth) =>
    command(depth) +
    random.list(2, () => random.pick([" && ", " && ", " || ", "; ", " | ", "\n"]) + command(depth))
      .join("");
  const command = (depth) => {
    const inner = () => list(depth - 1);
    return depth === 0 || random.below(2)
      ? random.pick([..."@@@@xxy", "exit 1", "exit", "set -e", "set -o pipefail"])
      : random.pick([
        () => `(${inner()} )`.replace("((", "( ("),
        () => `{ ${inner()}; }`,
        () => `{ ! ${inner()}; }`,
        () => `v=$( ${inner()} )`,
        () => `x "$( ${inner()} )"`,
        () => `if ${inner()}; then ${inner()}; fi`,
        () => `if ${inner()}; then ${inner()}; else ${inner()}; fi`,
        () => `for v in 1; do ${inner()}; done`,
        () => `case 1 in 1) ${inner()};; esac`,
      ])();
  };
  // Each claim becomes a script that prints the line if a run contradicts it.
  const checks = [];
  const seen = { decides: 0, success: 0, failure: 0, either: 0 };
  while (checks.length < 60) {
    const line = list(2).replace("@", "a").replace("@", "b").replaceAll("@", "y");
    const [a, b] = runsOf(line);
    if (!b) continue;
    const [decides, order] = [decidesExitStatus(a), startsAfter(a, b)];
    if (!decides && order === "either") continue;
    seen[order]++;
    seen.decides += Number(decides);
    const wrong = [
      ...decides ? ["[[ $out == *OK* && $out != *A* ]]"] : [],
      ...order === "success" ? ["[[ $out == *B* && $out != *A*B* ]]"] : [],
      ...order === "failure" ? ["[[ $out == *A*B* ]]"] : [],
    ];
    checks.push(`for n in {0..7}; do
      out=$(exec 3>&1; (\n${line}\n) > /dev/null; [ $? = 0 ] && echo OK)
      if ${wrong.join(" || ")}; then echo ${shellQuote(line)}; break; fi
    done`);
  }
  const programs = `a() { ((n & 1)) && echo A >&3; }; b() { echo B >&3; y; }
    x() { ((n & 2)); }; y() { ((n & 4)); }`;
  const args = [box.write("checks.sh", [programs, ...checks].join("\n"))];
  const { stdout, stderr } = new Deno.Command("bash", { args }).outputSync();
  assert.deepEqual([stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)), ["", ""]);
  assert.ok(Object.values(seen).every((count) => count > 0), JSON.stringify(seen));
});
