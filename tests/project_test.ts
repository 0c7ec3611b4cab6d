import assert from "node:assert/strict";
import { hash } from "../lib/base/hash.ts";
import { pathInside, resolvePath } from "../lib/base/paths.ts";
import { normalizeRemote } from "../lib/store/remote.ts";
import { items, test } from "./support/sandbox.ts";

const rulesAt = async (box, cwd) => items(await box.prompt("go", { cwd }));

Deno.test("The hash is FNV-1a, which names every stored folder", () => {
  assert.deepEqual(["", "a", "foobar"].map(hash), [
    "cbf29ce484222325",
    "af63dc4c8601ec8c",
    "85944171f73967e8",
  ]);
});

Deno.test("Every spelling of a remote is one name", () => {
  const spellings = [
    "git@example.com:acme/shop.git",
    "example.com:/acme/shop",
    "ssh://git@example.com:2222/acme/shop.git/",
    "https://Example.com/Acme/Shop.GIT",
    "https://user:p@ss/word@example.com:443/acme/shop/",
    "git://example.com/acme/shop?token=se@cret",
    "https://u:12/ss@example.com/acme/shop",
    "https://tok/en@example.com/acme/shop",
    "https://u:p?a/ss@example.com/acme/shop",
    "https::https://u:secret@example.com/acme/shop",
    "[git@example.com:22]:acme/shop",
    "https://bob:p@ss.word/xyz@example.com/acme/shop",
  ];
  for (const url of spellings) {
    assert.equal(normalizeRemote(url, "/r"), "example.com/acme/shop", url);
  }
  assert.equal(normalizeRemote("https://u:pa/ss@gitlab/a/@b/c", "/r"), "gitlab/a/@b/c");
  assert.equal(
    normalizeRemote("../shop.git", "/srv/clone"),
    normalizeRemote("file:///srv/shop", "/"),
  );
});

Deno.test("An @ in a remote's path is part of its name", () => {
  assert.equal(normalizeRemote("ssh://git@box/al@corp.com/app", "/r"), "box/al@corp.com/app");
  for (const start of ["https://a.com/", "https://u:p@a.com:8443/", "git@a.com:"]) {
    assert.equal(normalizeRemote(`${start}team/@scope/app@v2`, "/r"), "a.com/team/@scope/app@v2");
  }
});

Deno.test("Windows paths count from their root", () => {
  const root = resolvePath("c:\\Work\\shop\\");
  for (
    const file of [
      "C:\\work\\Shop\\lib\\..\\src\\a.ts",
      "\\\\?\\C:\\Work\\shop\\src\\a.ts",
      "src\\a.ts",
    ]
  ) {
    assert.equal(pathInside(root, resolvePath(root, file)), "src/a.ts");
  }
  assert.equal(pathInside(root, resolvePath(root, "D:\\Work\\shop\\a.ts")), undefined);
  assert.equal(resolvePath("\\\\host\\share", "a"), "//host/share/a");
});

test("Subfolders, worktrees, symlinks and clones reach one project, with no credential stored", async (box) => {
  await box.add("Ours.");
  box.write("src/deep/a.ts");
  await box.commit();
  await box.git(["worktree", "add", "-q", `${box.folder}/tree`]);
  Deno.symlinkSync(box.repo, `${box.folder}/link`);
  const clone = await box.init(`${box.folder}/clone`);
  await box.git(["remote", "add", "upstream", "https://dev:s3cret@EXAMPLE.com/acme/shop/"], clone);
  for (const place of ["shop/src/deep", "tree/src", "link/src", "clone"]) {
    assert.deepEqual(await rulesAt(box, `${box.folder}/${place}`), ["Ours."], place);
  }
  const said = await box.ok(["rule", "add", "More."], { cwd: clone });
  assert.doesNotMatch(said + JSON.stringify(box.snapshot()), /s3cret/);
  await box.git(["remote", "add", "origin", "git@example.com:acme/fork.git"], clone);
  assert.deepEqual(await rulesAt(box, clone), []);
});

test("Rules stay when a folder becomes a repository and gains a remote", async (box) => {
  const cwd = `${box.folder}/plain`;
  box.write(`${cwd}/sub/a`);
  await rulesAt(box, `${cwd}/sub`);
  const { rule } = await box.json(["rule", "add", "Early."], { cwd });
  assert.deepEqual(await rulesAt(box, `${cwd}/sub`), ["Early."]);
  await box.init(cwd, "git@example.com:acme/late.git");
  await box.ok(["rule", "add", "Late."], { cwd });
  await box.ok(["rule", "edit", rule.id, "--text", "Earlier."], { cwd });
  assert.deepEqual(await rulesAt(box, cwd), ["Earlier.", "Late."]);
});

test("A write gets the rules of the agent's project, its own repository and the global layer", async (box) => {
  const inner = await box.init(box.path("vendor/lib"), "git@example.com:acme/lib.git");
  const sibling = await box.init(`${box.folder}/sibling`, "git@example.com:acme/lib.git");
  await box.seed([
    { text: "outer", paths: ["vendor/**"] },
    { text: "outer src", paths: ["/src/*.ts"], layer: "shared" },
    { text: "global", paths: ["*.ts"], layer: "global" },
  ]);
  await box.ok(["rule", "add", "inner", "--path", "/src/*.ts"], { cwd: inner });
  await box.git(["commit", "-q", "--allow-empty", "-m", "first"]);
  await box.git(["worktree", "add", "-q", "vendor/tree"]);
  Deno.symlinkSync(box.repo, `${box.folder}/link`);
  const expected = {
    [`${inner}/src/new.ts`]: ["global", "inner", "outer"],
    [`${sibling}/src/new.ts`]: ["global", "inner"],
    [`${box.folder}/nowhere/src/new.ts`]: ["global"],
    [`${box.folder}/link/src/new.ts`]: ["global", "outer src"],
    "vendor/tree/src/new.ts": ["global", "outer src"],
    "src\\new.ts": ["global", "outer src"],
  };
  for (const [file, rules] of Object.entries(expected)) {
    assert.deepEqual(items((await box.touch(file)).text).sort(), rules, file);
  }
  const windows = await box.tool("Write", { file_path: "C:\\shop\\src\\a.ts" }, {
    cwd: "C:\\shop",
  });
  assert.equal(windows.text, "[bee] Rules for src/a.ts:\n- global");
});

test("A rule on a link's own name matches in a symlinked checkout too", async (box) => {
  await box.add("Vendored.", "--path", "vendor/**");
  Deno.symlinkSync(box.home, box.path("vendor"));
  Deno.symlinkSync(box.repo, `${box.folder}/alias`);
  for (const cwd of [box.repo, `${box.folder}/alias`]) {
    assert.deepEqual(items((await box.touch(`${cwd}/vendor/a.c`, { cwd })).text), ["Vendored."]);
  }
});

test("The agent's project stays the one that it was started in", async (box) => {
  await box.add("Ours.");
  const payload = { hook_event_name: "UserPromptSubmit", cwd: box.home };
  assert.deepEqual(
    items((await box.hook(payload, { env: { CLAUDE_PROJECT_DIR: box.repo } })).text),
    ["Ours."],
  );
});
