import assert from "node:assert/strict";
import { equivalentRemotes, normalizeRemote } from "../../lib/project/remote.ts";
import { hash } from "../../lib/util/hash.ts";
import { pathInside, resolvePath } from "../../lib/util/paths.ts";
import { items, REAL_PROCESS, ROOT, test } from "../support/sandbox.ts";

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

Deno.test("The usual spellings of a remote give the name that a final slash gives", () => {
  for (const start of ["git@GitHub.com:", "git@c:", "git@1.2.3.4:22/", "https://My_Host/"]) {
    for (const path of ["r", "o/R-1.git", "o/g/r_git", "o/r.js", "o/r.git.git", "o/r.GIT"]) {
      assert.equal(normalizeRemote(start + path, "/"), normalizeRemote(`${start}${path}/`, "/"));
    }
  }
});

const FORMS = {
  "github.com/o/r": ["git@github.com:o/r.git", "ssh://git@ssh.github.com:443/o/r.git"],
  "dev.azure.com/o/p/_git/r": [
    "git@ssh.dev.azure.com:v3/o/p/r",
    "https://o@dev.azure.com/o/p/_git/r",
    "o@vs-ssh.visualstudio.com:v3/o/p/r",
    "https://o.visualstudio.com/DefaultCollection/p/_git/r",
  ],
  "dev.azure.com/o/r/_git/r": ["git@ssh.dev.azure.com:v3/o/r/r", "https://dev.azure.com/o/_git/r"],
  "git.example.com/p/r": [
    "ssh://git@git.example.com:7999/p/r.git",
    "https://git.example.com/scm/P/r.git",
    "https://git.example.com/bitbucket/scm/p/r.git",
  ],
  "gitlab.com/scm/p/r": ["git@gitlab.com:scm/p/r.git", "https://gitlab.com/scm/p/r"],
};

Deno.test("A host's SSH and HTTPS forms have one name, and each knows the others", () => {
  for (const [name, urls] of Object.entries(FORMS)) {
    const older = urls.map((url) => normalizeRemote(url, "/r"));
    for (const names of older.map(equivalentRemotes)) {
      assert.equal(names[0], name);
      assert.deepEqual(older.filter((form) => !names.includes(form)), []);
    }
  }
});

test.inProcess("What was stored under either form of a remote stays visible from both", async (box) => {
  const urls = FORMS["dev.azure.com/o/p/_git/r"].slice(0, 2);
  for (const [index, url] of urls.entries()) {
    const rules = [{ id: `0000000${index}`, text: `Own ${index}.` }, {
      id: "0000000b",
      text: "Both.",
    }];
    const folder = `${box.beeHome}/projects/${hash(normalizeRemote(url, "/"))}`;
    box.write(`${folder}/rules.json`, JSON.stringify({ rules }));
  }
  for (const url of urls) {
    await box.git(["remote", "set-url", "origin", url]);
    assert.equal(await box.prompt(), "[bee] Rules for this prompt:\n- Own 0.\n- Both.\n- Own 1.");
  }
  await box.ok(["rule", "rm", "0000000b"]);
  assert.deepEqual(await rulesAt(box, box.repo), ["Own 0.", "Own 1."]);
});

test.inProcess("The cure for a changed remote brings triggers and overrides too", async (box) => {
  await box.must(["cp", "-r", `${ROOT}/tests/fixtures/triggers/home`, box.beeHome]);
  await box.add("Stored from here.");
  const before = await box.ok(["export"]);
  await box.git(["remote", "set-url", "origin", "git@example.com:new/shop"]);
  const { cure } = (await box.json(["doctor"], REAL_PROCESS)).findings.at(-1);
  await box.must(["sh", "-c", cure.replaceAll(/(^|&& )bee/g, `$1${box.program.join(" ")}`)]);
  assert.equal(await box.ok(["export"]), before);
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

test.inProcess("Subfolders, worktrees, symlinks and clones reach one project, with no credential stored", async (box) => {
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

test.inProcess("Rules stay when a folder becomes a repository and gains a remote", async (box) => {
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

test.inProcess("A write gets the rules of the agent's project, its own repository and the global layer", async (box) => {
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

test.inProcess("A rule on a link's own name matches in a symlinked checkout too", async (box) => {
  await box.add("Vendored.", "--path", "vendor/**");
  Deno.symlinkSync(box.home, box.path("vendor"));
  Deno.symlinkSync(box.repo, `${box.folder}/alias`);
  for (const cwd of [box.repo, `${box.folder}/alias`]) {
    assert.deepEqual(items((await box.touch(`${cwd}/vendor/a.c`, { cwd })).text), ["Vendored."]);
  }
});

test.inProcess("The agent's project stays the one that it was started in", async (box) => {
  await box.add("Ours.");
  const payload = { hook_event_name: "UserPromptSubmit", cwd: box.home };
  assert.deepEqual(
    items((await box.hook(payload, { env: { CLAUDE_PROJECT_DIR: box.repo } })).text),
    ["Ours."],
  );
});
