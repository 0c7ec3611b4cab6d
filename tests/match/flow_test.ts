import assert from "node:assert/strict";
import { decidesExitStatus, runsInBackground, startsAfter } from "../../lib/match/shell/flow.ts";
import { readShell } from "../../lib/match/shell/read.ts";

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
    "set -eo pipefail\na | tee log\nx",
  ];
  const others = ["a; x", "a | tail", "a || x", "x || a", "! a", "a &", "a & wait", "echo `a`"];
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
