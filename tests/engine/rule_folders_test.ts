// The setting `ruleFolders`: one set of rules for many repositories.
import assert from "node:assert/strict";
import { DIALECTS, Talk } from "../support/dialects.ts";
import { test } from "../support/sandbox.ts";

const marks = (text) => (text.text ?? text).match(/\bM_\w+/g)?.sort().join(" ") ?? "";
const LOCAL_CLONES = ["-c", "protocol.file.allow=always"];
const AGENTS = [...Object.keys(DIALECTS), "opencode"];

/** The company's rules at one version, in which one command is denied. */
const company = (version, command) => ({
  "README.md": "M_readme",
  "LICENSE.md": "M_licence",
  ".github/pull_request_template.md": "M_template",
  "AGENTS.md": `M_all${version}\n\nNever run it.\n<!-- bee: command="${command}" deny -->\n`,
  "lang/ts.md": `---\npaths: ["src/**/*.ts"]\n---\nM_ts${version}\n`,
  "lang/go.md": '---\npaths: ["*.go"]\n---\nM_go\n\nNo panic.\n<!-- bee: content="panic" -->\n',
});

function write(box, folder, files) {
  for (const [name, text] of Object.entries(files)) box.write(`${folder}/${name}`, text);
}

/** What an agent gets at its start and on a write, and which of two commands it is refused. */
async function experience(box, agent, cwd) {
  const commands = ["npm install", "yarn add a"];
  const refused = [];
  if (agent === "opencode") {
    const sessionID = crypto.randomUUID();
    const send = async (hook, input = {}, output = {}) =>
      (await box.hook({ hook, input: { sessionID, ...input }, output }, { agent, cwd })).reply ??
        {};
    const start = await send("experimental.chat.system.transform");
    const args = { filePath: `${cwd}/src/a.ts`, content: "x" };
    const written = await send("tool.execute.after", { tool: "write", args });
    for (const command of commands) {
      const { refusal } = await send("tool.execute.before", { tool: "bash" }, {
        args: { command },
      });
      if (refusal) refused.push(command);
    }
    return [marks(start.text), marks(written.text), ...refused];
  }
  const talk = new Talk(box, agent, { cwd });
  const said = [marks(await talk.start()), marks(await talk.write(`${cwd}/src/a.ts`))];
  for (const command of commands) if ((await talk.shell(command)).refused) refused.push(command);
  return [...said, ...refused];
}

/** Two repositories, and a third with the company's Markdown. */
async function threeRepositories(box) {
  const rules = await box.init(`${box.folder}/company rules`);
  write(box, rules, company(1, "npm install"));
  await box.commit(rules);
  const repos = [box.repo, await box.init(`${box.folder}/blog`, "git@example.com:acme/blog.git")];
  const expect = async (...expected) => {
    for (const cwd of repos) {
      for (const agent of AGENTS) {
        assert.deepEqual(await experience(box, agent, cwd), expected, `${agent} in ${cwd}`);
      }
    }
  };
  return { rules, repos, expect };
}

test.inProcess("An edit in a clone named with --global reaches each agent in two repositories", async (box) => {
  const { rules, expect } = await threeRepositories(box);
  await box.ok(["config", "set", "ruleFiles", "follow", "--global"]);
  await box.ok(["config", "set", "ruleFolders", "../company rules", "--global"]);
  await expect("M_all1", "M_ts1", "npm install");
  write(box, rules, company(2, "yarn add"));
  await expect("M_all2", "M_ts2", "yarn add a");
  // The company's own repository has its rules once, too.
  assert.deepEqual(await experience(box, "gemini", rules), ["M_all2", "M_ts2", "yarn add a"]);
});

test.inProcess("An edit in a submodule named with --shared reaches each agent in two repositories", async (box) => {
  const { rules, repos, expect } = await threeRepositories(box);
  for (const cwd of repos) {
    await box.git([...LOCAL_CLONES, "submodule", "add", "-q", rules, "vendor/rules"], cwd);
    await box.ok(["config", "set", "ruleFiles", "follow", "--shared"], { cwd });
    await box.ok(["config", "set", "ruleFolders", "rules", "--shared"], { cwd: `${cwd}/vendor` });
    await box.commit(cwd);
  }
  assert.deepEqual(JSON.parse(box.read(".bee/config.json")).ruleFolders, ["vendor/rules"]);
  await expect("M_all1", "M_ts1", "npm install");
  write(box, rules, company(2, "yarn add"));
  await box.commit(rules);
  for (const cwd of repos) {
    await box.git([...LOCAL_CLONES, "submodule", "update", "-q", "--remote"], cwd);
  }
  await expect("M_all2", "M_ts2", "yarn add a");

  const cwd = `${box.folder}/fresh`;
  await box.git(["clone", "-q", box.repo, cwd]);
  const named = /vendor\/rules is named in ruleFolders, but holds no rule file/;
  for (const command of [["check", "--shared"], ["doctor"]]) {
    const { findings, exit } = await box.json(command, { cwd });
    assert.equal(exit, 1);
    assert.match(findings.find(({ code }) => code === "rule_folder_missing").message, named);
  }
  assert.match(await box.ok(["files"], { cwd }), named);
  assert.match(
    await box.start("startup", { cwd }),
    /^\[bee\] Rule folders .*: vendor\/rules\. Run/,
  );

  await box.git([...LOCAL_CLONES, "submodule", "update", "-q", "--init"], cwd);
  const { ok, warnings, counts } = await box.json(["check", "--shared"], { cwd });
  assert.deepEqual([ok, warnings, counts.checks], [true, [], 2]);
  box.write(`${cwd}/main.go`, "panic(1)\n");
  const { findings } = await box.json(["check", "--shared", "--base", "HEAD"], { cwd });
  assert.deepEqual(findings.map(({ code, path }) => [code, path]), [["rule_broken", "main.go"]]);
});

test("The built hook sees an edit in the folder through its cache, and an @file stays inside it", async (box) => {
  const folder = `${box.home}/rules`;
  box.write(`${box.home}/private.md`, "M_private");
  write(box, folder, { "a.md": "M_one\n\n@.parts/b.md @../private.md", ".parts/b.md": "M_part" });
  Deno.symlinkSync("../private.md", `${folder}/link.md`);
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  await box.ok(["config", "set", "ruleFolders", "~/rules"]);
  const block = await new Talk(box).start();
  assert.equal(marks(block), "M_one M_part");
  assert.ok(block.includes(`Rules from ${folder}/a.md:`));
  write(box, folder, { ".parts/b.md": "M_edit", "new.md": "M_new" });
  assert.equal(marks(await new Talk(box).start()), "M_edit M_new M_one");
});

test.inProcess("A package that git ignores is followed under its own name, and CI sees it", async (box) => {
  const store = "node_modules/.pnpm/@acme+rules@1.0.0/node_modules/@acme/rules";
  write(box, store, { ...company(1, "npm install"), "license-headers.md": "M_h", "a.mdc": "M_a" });
  box.write(".gitignore", "node_modules\n");
  Deno.mkdirSync(box.path("node_modules/@acme"));
  Deno.symlinkSync(box.path(store), box.path("node_modules/@acme/rules"));
  await box.ok(["config", "set", "ruleFiles", "follow", "--shared"]);
  await box.ok(["config", "set", "ruleFolders", "node_modules/@acme/rules/", "--shared"]);
  const short = ({ source }) => source.replace("node_modules/@acme/rules/", "");
  const { files, notRead } = await box.json(["files", "--agent", "claude"]);
  assert.deepEqual(files.map((row) => `${short(row)} ${row.agents.claude}`), [
    "AGENTS.md bee",
    "lang/go.md bee",
    "lang/ts.md bee",
    "license-headers.md bee",
  ]);
  assert.deepEqual(notRead.map(short), [
    ".github/pull_request_template.md",
    "LICENSE.md",
    "README.md",
    "a.mdc",
  ]);
  assert.equal((await box.json(["check", "--shared"])).counts.checks, 2);
  await box.ok(["rule", "disable", "--source", "node_modules/@acme/rules/AGENTS.md", "--shared"]);
  assert.deepEqual(await experience(box, "claude", box.repo), ["M_h", "M_ts1"]);
});

test.inProcess("A shared entry that leaves the repository is refused, when set and when read", async (box) => {
  box.write(`${box.home}/rules/a.md`, "M_outside");
  Deno.symlinkSync(`${box.home}/rules`, box.path("link"));
  for (const entry of ["../home/rules", `${box.home}/rules`, "~/rules", "link", "a/../../home"]) {
    const { error, exit } = await box.json(["config", "set", "ruleFolders", entry, "--shared"]);
    assert.deepEqual([exit, /is outside the repository/.test(error.message)], [2, true], entry);
    box.write(".bee/config.json", JSON.stringify({ ruleFiles: "follow", ruleFolders: [entry] }));
    assert.match(await new Talk(box).start(), /^\[bee\] Rule folders [^\n]*$/, entry);
    assert.match((await box.json(["check"])).findings[0].message, /outside the repository/);
  }
});

test.inProcess("The layers' lists add up, and each is set, read and unset alone", async (box) => {
  const own = `${box.folder}/own`;
  for (const folder of ["team", "2026", own]) {
    box.write(
      `${folder}/a.md`,
      `M_${folder.split("/").pop()}\n\n## Same\nM_same\n\n- Never run \`rm\`.`,
    );
  }
  const set = async (...words) => await box.json(["config", "set", "ruleFolders", ...words]);
  const get = async (...flags) =>
    (await box.json(["config", "get", "ruleFolders", ...flags])).value;
  assert.match(
    (await set("team", "--shared")).warnings.join(),
    /does not send rule files.*bee init/,
  );
  assert.match(
    (await box.json(["doctor"])).notes.map(({ message }) => message).join(),
    /ruleFolders/,
  );
  assert.equal(await new Talk(box).start(), "");
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  assert.deepEqual((await set("2026")).warnings, []);
  assert.match(
    (await set(`${own}, team, gone`, "--global")).warnings.join(),
    /^gone is .* missing/,
  );
  await set(own, "--global");
  assert.deepEqual([await get(), await get("--shared")], [["team", own, "2026"], ["team"]]);
  assert.match(await box.ok(["config"]), /ruleFolders\t.*\tproject, shared, global\n/);
  assert.equal(marks(await new Talk(box).start()), "M_2026 M_own M_same M_team");

  assert.deepEqual((await box.json(["suggest"])).suggestions, []);
  const { error } = await box.json(["rule", "disable", "--source", own, "--shared"]);
  assert.match(error.message, /outside the repository, so leave out --shared/);
  await box.ok(["rule", "disable", "--source", own]);
  await box.ok(["config", "unset", "ruleFolders"]);
  assert.deepEqual(await get(), ["team", own]);
  assert.equal(marks(await new Talk(box).start()), "M_same M_team");
});

test.inProcess("A branch that takes a folder out of the setting is shown to remove its checks", async (box) => {
  write(box, "rules", company(1, "npm install"));
  await box.ok(["config", "set", "ruleFolders", "rules", "--shared"]);
  await box.commit();
  const codes = async () =>
    (await box.json(["check", "--base", "HEAD"])).warnings.map(({ code }) => code);
  box.write("rules/lang/go.md", "M_go");
  assert.deepEqual(await codes(), ["check_changed"]);
  await box.ok(["config", "unset", "ruleFolders", "--shared"]);
  assert.deepEqual(await codes(), ["check_changed", "check_changed"]);
});
