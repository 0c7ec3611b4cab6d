import assert from "node:assert/strict";
import { nearest } from "../../lib/util/nearest.ts";
import { readFlags } from "../../lib/cli/flags.ts";
import { IMPORT_FLAGS, ROOT, test } from "../support/sandbox.ts";

const FLAGS = {
  text: { value: "TEXT" },
  path: { value: "GLOB", repeats: true },
  content: { value: "REGEX", repeats: true, dashed: true },
  "no-content": {},
  priority: { value: "N", least: -Infinity },
  format: { value: "FORMAT", choices: ["json", "md"] },
  deny: {},
  "no-deny": {},
};

// The words, the flags that they set, and the operands.
const READ = [
  [["--priority", "-1", "--", "-2"], { priority: -1 }, ["-2"]],
  [["--deny", "00123456"], { deny: true }, ["00123456"]],
  [["--no-deny", "--no-content", "-"], { "no-deny": true, "no-content": true }, ["-"]],
  [["--text", "", "a"], { text: "" }, ["a"]],
  [["--text", "--deny=a", "--", "--x y"], { text: "--deny=a" }, ["--x y"]],
  [["--content", "--force", "--content=-f", "--content", "-x"], {
    content: ["--force", "-f", "-x"],
  }, []],
  [["--path", "a", "no such file", "--", "--deny"], { path: ["a"] }, ["no such file", "--deny"]],
];

Deno.test("Flags are read by their declared types, and text stays text", () => {
  const { values: unset } = readFlags(FLAGS, []);
  assert.deepEqual([unset.text, unset.path, unset.deny], [undefined, [], false]);
  for (const [words, values, operands] of READ) {
    assert.deepEqual(readFlags(FLAGS, words), { values: { ...unset, ...values }, operands });
  }
});

const REFUSED = [
  ["--content --deny", /--content needs a value/],
  ["--text --other", /--other|needs a value/],
  ["--text -- a", /--text needs a value/],
  ["--text a --text b", /only once/],
  ["--deny=no", /--deny takes no value/],
  ["--no-deny=true", /--no-deny takes no value/],
  ["--no-path=a", /Unknown flag --no-path/],
  ["--no-text", /Unknown flag --no-text/],
  ["--deny --no-deny", /--deny or --no-deny, not both/],
  ["--content a --no-content", /not both/],
  ["--format xml", /json or md, not 'xml'/],
  ["a --path=b c", /quote the glob/],
  ["--path b deno.json", /quote the glob/],
  ["-deny", /Unknown flag -deny. Did you mean --deny\?$/],
  ["--constructor", /Unknown flag --constructor\.$/],
  ["-1", /If it is text, put it last, after --/],
];

Deno.test("A wrong flag is refused with its cause", () => {
  for (const [line, message] of REFUSED) {
    assert.throws(() => readFlags(FLAGS, line.split(" ")), { code: "usage", message }, line);
  }
});

Deno.test("Only a word that is really near is offered", () => {
  const known = ["list", "rm", "add", "priority", "steering"];
  const near = { lsit: "list", LIST: "list", delete: "rm", prio: "priority", prioirti: "priority" };
  for (const [typed, meant] of Object.entries(near)) assert.equal(nearest(typed, known), meant);
  for (const far of ["", "x", "up", "init", "start", "verbose"]) {
    assert.equal(nearest(far, known), undefined, far);
  }
  assert.equal(nearest("list", []), undefined);
});

test("A misspelt flag name in a command's code is a type error", async (box) => {
  const file = box.write(
    "typed.ts",
    `import { defineCommand } from "${ROOT}/lib/cli/command.ts";
    defineCommand({
      name: "x", summary: "", example: "",
      flags: { n: { value: "N", least: 0, help: "" }, as: { value: "A", choices: ["a"], repeats: true, help: "" } },
      run(args) {
        const data: [number | undefined, "a"[]] = [args.flags.n, args.flags.as];
        // @ts-expect-error
        args.flags.m;
        // @ts-expect-error
        args.exclude("n", "m");
        // @ts-expect-error
        args.layer();
        return { data, show() {} };
      },
    });`,
  );
  const args = ["check", `--config=${ROOT}/deno.json`, ...IMPORT_FLAGS, file];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: ROOT }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
});
