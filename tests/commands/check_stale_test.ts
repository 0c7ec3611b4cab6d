import assert from "node:assert/strict";
import { findMentions } from "../../lib/commands/check/stale/mentions.ts";
import { test } from "../support/sandbox.ts";

async function warnings(box, flags = [], options = {}, wanted = "stale_reference") {
  const { warnings, exit } = await box.json(["check", ...flags], options);
  assert.equal(exit, 0);
  return warnings.filter(({ code }) => code === wanted);
}

const messages = async (...args) => (await warnings(...args)).map(({ message }) => message);

/** Commits some files, and then their removal. */
async function once(box, ...files) {
  for (const file of files) box.write(file, file);
  await box.commit();
  await box.git(["rm", "-q", ...files]);
  await box.commit();
}

test.inProcess("A path that git once tracked is stale, and one that it never did is not", async (box) => {
  await once(box, "src/db.ts", "old/a.ts", "web/ui/b.ts");
  box.write(
    "AGENTS.md",
    "\ufeff# Rules\r\n\r\n- Query in `src/db.ts:12`.\r\n- See old/ and `src/never.ts`.\r\n",
  );
  box.write("web/AGENTS.md", "Use [the button](ui/b.ts), and `old/`.\n");
  const found = await warnings(box);
  assert.deepEqual(found.map(({ source, line, message }) => [source, line, message]), [
    ["AGENTS.md", 3, "AGENTS.md:3 names src/db.ts, which was deleted or moved."],
    ["AGENTS.md", 4, "AGENTS.md:4 names old/, which was deleted or moved."],
    ["web/AGENTS.md", 1, "web/AGENTS.md:1 names ui/b.ts, which was deleted or moved."],
  ]);
  assert.equal((await box.json(["check", "--strict"])).exit, 1);
  assert.deepEqual(await warnings(box, ["--staged"]), []);
});

test.inProcess("A path that may mean something which exists is not stale", async (box) => {
  await once(box, "dist/a.js", "src/db.ts", "lib/log/a.ts", "docs/a.md", ".cursor/a", "back/a.ts");
  for (const file of ["api/src/db.ts", "lib/log.ts"]) box.write(file);
  box.write(".gitignore", "dist/\n");
  box.write(
    "AGENTS.md",
    "See `dist/a.js`, `src/db.ts`, `lib/log`, `/docs`, `.cursor/`, `back/a.ts`.\n",
  );
  box.write("templates/app/AGENTS.md", "See `docs/a.md`.\n");
  await box.commit();
  box.write("back/a.ts");
  assert.deepEqual(await messages(box), []);
});

test.inProcess("Many missing paths, or a repository with no commit, give no false warning", async (box) => {
  box.write("AGENTS.md", Array.from({ length: 80 }, (_, at) => `- See a/${at}.ts\n`).join(""));
  assert.deepEqual((await box.json(["check"])).warnings, []);
  await once(box, "a/7.ts", "b/8.ts");
  assert.deepEqual(await messages(box), ["AGENTS.md:8 names a/7.ts, which was deleted or moved."]);
});

test.inProcess("A path in a submodule that is not checked out is not stale", async (box) => {
  box.write("AGENTS.md", "See `sdk/api.ts`.\n");
  await once(box, "sdk/api.ts");
  assert.equal((await messages(box)).length, 1);
  await box.git(["update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},sdk`]);
  assert.deepEqual(await messages(box), []);
});

Deno.test("A sentence about an example, generated output or the past mentions nothing", () => {
  const paths = (text) =>
    findMentions(text).filter(({ kind }) => kind === "path").map((m) => m.text);
  for (
    const text of [
      "Name it well (e.g. `a/b.ts`).",
      "The client is generated\ninto `a/b.ts`.",
      "`a/b.ts` was removed.",
      "```sh\n# Run a single test\npytest a/b.py\n```",
      "We are renaming `a/b.ts`.",
      "## Renames\n\n- `a/b.ts`",
      "| Old | New |\n| - | - |\n| `a/b.ts` | c |",
      "Use c, not `a/b.ts`.",
      "For example:\n\n- `a/b.ts`",
      "## Examples\n\nRead `a/b.ts`.",
      '```ts\nimport "a/b.ts";\n```',
      "See https://example.com/a/b.ts, `a/<name>.ts`, `a/*.ts` and `a/**/b.ts`.",
    ]
  ) assert.deepEqual(paths(text), [], text);
  for (
    const text of [
      "That is an example. Read `a/b.ts`.",
      "- `c/` → `a/b.ts`",
      "- **c/d.ts** -> a/b.ts",
      "- `a/b.ts` → the client",
      "| Old |\n| - |\n| c/d |\n\n| File |\n| - |\n| `a/b.ts` |",
      "- An example\n- Read **a/b.ts**",
      "For example:\n\n- one\n\nRead @a/b.ts.",
      "Read [b](mdc:a/b.ts), with `generated`.",
      "```sh\nnode a/b.ts\n```",
    ]
  ) assert.deepEqual(paths(text).filter((path) => path.includes("/")), ["a/b.ts"], text);
  assert.deepEqual(paths("Read `docs/équipe.md`."), ["docs/équipe.md"]);
});

test.inProcess("A script or a target that no manifest defines is stale, in a text or a check", async (box) => {
  box.write("package.json", '\ufeff{ "scripts": { "build": "x" } }');
  box.write("web/package.json", '{ "scripts": { "dev": "x" } }');
  box.write("Makefile", "BIN := shop\ninclude mk/a.mk\nlint \\\n  vet: x\ntest-%:\n$(BIN):\n");
  box.write("mk/a.mk", "docs::\n");
  box.write(
    "AGENTS.md",
    [
      "- Run `npm run build && npm run e2e`, `pnpm dev` and `pnpm db:push`.",
      "- Run `make lint`, `make vet`, `make test-go`, `make shop`, `make docs` and `make fmt V=1`.",
      "- Run `pnpm vitest`, `bun test`, `npm run <name>`, `make -f other.mk x1`, and make coffee.",
      "- Check it.",
      '  <!-- bee: path="*.md" needs-run="make verify" before="git commit" -->',
      "\n```console\n$ yarn typecheck # types\n```",
    ].join("\n"),
  );
  await box.commit();
  const { id } = await box.add("Run `npm run gone`.");
  await box.add("Run `npm run elsewhere`.", "--global");
  assert.deepEqual(await messages(box), [
    "AGENTS.md:1 names the script 'e2e', which no package.json defines.",
    "AGENTS.md:1 names the script 'db:push', which no package.json defines.",
    "AGENTS.md:2 names the target 'fmt', which no makefile defines.",
    "AGENTS.md:8 names the script 'typecheck', which no package.json defines.",
    `Rule ${id} names the script 'gone', which no package.json defines.`,
    "AGENTS.md:5 names the target 'verify', which no makefile defines.",
  ]);
  assert.equal((await box.ok(["check"])).match(/^stale_reference: .* names /gm).length, 6);
});

test.inProcess("A target counts as defined where the makefiles do not show all targets", async (box) => {
  box.write("AGENTS.md", "Run `make fmt`.\n");
  for (const [text, count] of [["a:\n", 1], ["%:\n\tx\n", 0], ["include $(SDK)/b.mk\na:\n", 0]]) {
    box.write("Makefile", text);
    await box.commit();
    assert.equal((await warnings(box)).length, count, text);
  }
});

test.inProcess("With --base, a named file that the branch deletes is stale, even without a slash", async (box) => {
  for (const file of ["setup.py", "src/db.py"]) box.write(file, file);
  box.write("AGENTS.md", "Keep `setup.py` and `src/db.py` small.\n");
  await box.commit();
  await box.git(["checkout", "-q", "-b", "work"]);
  await box.git(["rm", "-q", "setup.py"]);
  await box.commit();
  Deno.removeSync(box.path("src/db.py"));
  assert.deepEqual(await messages(box, ["--base", "main"]), [
    "AGENTS.md:1 names setup.py, which this branch deletes or moves.",
    "AGENTS.md:1 names src/db.py, which this branch deletes or moves.",
  ]);
  assert.deepEqual(await messages(box), [
    "AGENTS.md:1 names src/db.py, which was deleted or moved.",
  ]);
});

test.inProcess("A shallow or treeless clone says which paths it could not check", async (box) => {
  box.write("AGENTS.md", "Read and/or edit `src/db.ts`, `./cmd/run` and `web/ui`.\n");
  box.write("web/a.ts");
  await once(box, "src/db.ts");
  await box.git(["config", "uploadpack.allowFilter", "true"]);
  for (const option of ["--depth=1", "--filter=tree:0"]) {
    const cwd = `${box.folder}/clone${option.length}`;
    await box.git(["clone", "-q", option, `file://${box.repo}`, cwd]);
    assert.deepEqual(await messages(box, [], { cwd }), []);
    const [message] = await messages(box, [], { cwd }, "history_not_checked");
    assert.match(
      message,
      /whether 3 missing paths used to exist: src\/db.ts, .\/cmd\/run, web\/ui\./,
    );
  }
  assert.deepEqual(await messages(box, [], {}, "history_not_checked"), []);
});
