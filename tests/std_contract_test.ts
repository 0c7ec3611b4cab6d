// What bee relies on in @std. It must hold for the real packages and for the adapters in tools/std.
import { parseArgs } from "@std/cli/parse-args";
import { unicodeWidth } from "@std/cli/unicode-width";
import { ensureDirSync } from "@std/fs/ensure-dir";
import { walkSync } from "@std/fs/walk";
import { parse } from "@std/jsonc/parse";
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { normalize } from "@std/path/posix/normalize";
import assert from "node:assert/strict";
import { test } from "./support/sandbox.ts";

Deno.test("parseArgs keeps strings, collects, reports what is unknown, and stops at --", () => {
  const unknown = [];
  const options = {
    string: ["_", "text", "n", "path", "log", "bare"],
    boolean: ["gate", "no-gate", "no-path"],
    collect: ["text", "n", "path", "log", "bare"],
    unknown: (word) => word.startsWith("-") ? !unknown.push(word) : true,
  };
  const args =
    "--text=a=b\nc --n=-1 --path 007 --bare --no-gate 12345e78 --path=b --constructor -x";
  assert.deepEqual({ ...parseArgs([...args.split(" "), "--", "00123456", "--x"], options) }, {
    _: ["12345e78", "00123456", "--x"],
    text: ["a=b\nc"],
    n: ["-1"],
    path: ["007", "b"],
    log: [],
    bare: [""],
    gate: false,
    "no-gate": true,
    "no-path": false,
  });
  assert.deepEqual(unknown, ["--constructor", "-x"]);
});

Deno.test("unicodeWidth counts columns", () => {
  assert.deepEqual(["a", "я", "漢", "e\u0301", "…"].map((text) => unicodeWidth(text)), [
    1,
    1,
    2,
    1,
    1,
  ]);
});

Deno.test("jsonc takes comments and trailing commas, and throws on the rest", () => {
  assert.deepEqual(parse('// a\r\n{"a": [1,], /* b */ "c": "//,}",}'), { a: [1], c: "//,}" });
  for (const bad of ["", "{", '{"a" 1}', '{"a": 1} x', "{a: 1}", "\ufeff{}"]) {
    assert.throws(() => parse(bad), SyntaxError, bad);
  }
});

Deno.test("posix paths leave backslashes alone", () => {
  assert.equal(normalize("//a/./b/../c\\d/"), "/a/c\\d/");
  assert.deepEqual([dirname("/a"), dirname("C:/a/b"), basename("a/b/"), basename("a\\b")], [
    "/",
    "C:/a",
    "b",
    "a\\b",
  ]);
});

test("ensureDirSync makes parents, and walkSync skips and follows no link", async (box) => {
  const top = `${box.folder}/top`;
  for (const folder of ["a/b", "a/b", "skip"]) ensureDirSync(`${top}/${folder}`);
  for (const file of ["a/b/c", "skip/d"]) await Deno.writeTextFile(`${top}/${file}`, "");
  Deno.symlinkSync(`${top}/a`, `${top}/link`);
  const found = [...walkSync(top, { includeDirs: false, skip: [/skip$/] })].map(({ path }) => path);
  assert.deepEqual(found.sort(), [`${top}/a/b/c`, `${top}/link`]);
  assert.throws(() => ensureDirSync(`${top}/a/b/c`));
});
