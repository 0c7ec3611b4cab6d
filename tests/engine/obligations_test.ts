import assert from "node:assert/strict";
import { MAX_SEARCHED } from "../../lib/engine/tree_changes.ts";
import { DIALECTS } from "../support/dialects.ts";
import { items, test } from "../support/sandbox.ts";
import { Working } from "../support/working.ts";

const LINT = ["Lint.", "--path", "*.go", "--needs-run", "make lint"];
const AT_COMMIT = ["--before", "git commit"];
const append = (box, file) => () => box.write(file, `${box.read(file)}more`);

async function begin(box, rule, agent = "claude") {
  const { id } = await box.add(...rule);
  const talk = new Working(box, agent);
  await talk.start();
  await talk.prompt();
  return [talk, id];
}

for (const agent of Object.keys(DIALECTS)) {
  test.inProcess(`${agent} is refused a commit, and sent back once at the end of a turn`, async (box) => {
    const [talk, id] = await begin(box, [...LINT, ...AT_COMMIT, "--before", "finish"], agent);
    assert.deepEqual([await talk.refuses("git commit"), await talk.finish()], [false, ""]);
    await talk.edit("a.go");
    const { refused, text } = await talk.shell("git commit -m x");
    assert.ok(refused);
    assert.equal(
      text.split("\n").slice(1).join("\n"),
      `- Lint.\n[bee] Rule ${id} needs you to run \`make lint\`, which has not run since the last change to a.go.`,
    );
    assert.deepEqual(
      [(await talk.shell("make lint")).text, (await talk.shell("git commit")).text],
      ["", ""],
    );
    await talk.edit("a.go");
    const message = await talk.finish();
    assert.match(message, /^\[bee\] Before you finish: .*final answer again.*\n- Lint.\n.*a\.go/);
    assert.deepEqual([await talk.prompt(message), await talk.finish()], ["", ""]);
    await talk.shell("make lint");
    const [caught] = (await box.json(["steering"])).caught;
    assert.deepEqual([caught.id, caught.atLeast, caught.met], [id, 2, 2]);
    assert.match(await box.ok(["steering"]), /then complied/);
  });
}

test.inProcess("A command that only tells, or a refused line without its write, passes", async (box) => {
  const [talk] = await begin(box, [...LINT, ...AT_COMMIT]);
  await talk.edit("a.go");
  assert.ok(!await talk.refuses("git commit --dry-run"));
  assert.ok(await talk.refuses("echo x > b.go && git commit"));
  assert.ok(!await talk.refuses("git commit"));
});

test.inProcess("A gate refuses again only after a further change, and a denial until the run", async (box) => {
  const [talk, id] = await begin(box, [...LINT, ...AT_COMMIT]);
  const twice = async () => [await talk.refuses("git commit"), await talk.refuses("git commit -a")];
  await talk.edit("a.go");
  await talk.edit("b.go");
  assert.deepEqual(await twice(), [true, false]);
  await talk.shell("cat a.go b.go");
  assert.deepEqual(await twice(), [false, false]);
  assert.ok(await talk.subagent().refuses("git commit"));
  await talk.edit("a.go");
  assert.deepEqual(await twice(), [true, false]);
  await box.ok(["rule", "edit", id, "--deny"]);
  assert.deepEqual(await twice(), [true, true]);
  await talk.shell("make lint || true");
  assert.deepEqual(await twice(), [false, false]);
});

test.inProcess("A line is read in order, in the folder where each command runs", async (box) => {
  const [talk] = await begin(box, [...LINT, ...AT_COMMIT, "--deny"]);
  const scratch = await box.init(`${box.folder}/scratch`);
  box.write("sub/keep");
  const lines = {
    "make lint && git commit": false,
    "make -j4 fmt lint | tee out.go; git commit": false,
    "rtk make lint && git commit": false,
    [`cd ${scratch} && git commit`]: false,
    [`git -C ${scratch} commit`]: false,
    'cd "$tmp" && git commit': false,
    "mkdir new && cd new && git init && git commit": false,
    "echo git commit": false,
    "git commit && make lint": true,
    "echo make lint; git commit": true,
    "make lint && sed -i s/a/b/ a.go && git commit": true,
    "cd sub && git commit": true,
    "git -C sub commit": true,
    "rtk git commit": true,
  };
  for (const [line, refused] of Object.entries(lines)) {
    await talk.edit("a.go");
    assert.equal(await talk.refuses(line), refused, line);
  }
  // The refused lines ran nothing, and wrote nothing.
  assert.ok(await talk.refuses("git commit"));
  await talk.shell("make lint");
  assert.ok(await talk.refuses("echo > b.go && git commit"));
  assert.ok(!await talk.refuses("git commit"));
});

test.inProcess("A file is changed if a call writes or names it, and it differs afterwards", async (box) => {
  const { id } = await box.add(...LINT, ...AT_COMMIT, "--needs-run", "gofmt", "--deny");
  const cases = {
    "a script": [
      true,
      (talk) => talk.run(`python3 -c "open('a.go','a').write('x')"`, append(box, "a.go")),
    ],
    "a script's new file": [
      true,
      (talk) => talk.run("python3 gen.py new.go", () => box.write("new.go")),
    ],
    "a deletion": [true, (talk) => talk.run("rm a.go", () => Deno.removeSync(box.path("a.go")))],
    "a subagent": [true, (talk) => talk.subagent().edit("a.go")],
    "a read": [false, (talk) => talk.run("cat a.go")],
    "a failed write": [false, (talk) => talk.write("a.go")],
    "another file": [false, (talk) => talk.edit("a.md")],
    "another conversation": [false, () => new Working(box).edit("a.go")],
    "git": [false, (talk) => talk.run("sudo git checkout a.go", append(box, "a.go"))],
    "the command itself": [
      false,
      (talk) => talk.run("gofmt -w a.go && cat a.go", append(box, "a.go")),
    ],
    "a file that came and went": [false, async (talk) => {
      await talk.edit("t.go");
      await talk.run("make lint");
      await talk.run("rm t.go", () => Deno.removeSync(box.path("t.go")));
    }],
    "a person, after a prompt": [false, async (talk) => {
      await talk.run("cat a.go");
      await talk.prompt();
      append(box, "a.go")();
    }],
  };
  for (const [name, [isChange, act]] of Object.entries(cases)) {
    box.write("a.go", "package a");
    const talk = new Working(box);
    await act(talk);
    const { refused, text } = await talk.shell("git commit");
    assert.deepEqual([refused, text.includes(id)], [isChange, isChange], name);
  }
});

test.inProcess("What is owed outlasts a compaction and a resume, and ends with a clear", async (box) => {
  const [talk] = await begin(box, [...LINT, ...AT_COMMIT, "--deny"]);
  await talk.edit("a.go");
  for (const source of ["compact", "resume", "clear"]) {
    await talk.start(source);
    assert.equal(await talk.refuses("git commit"), source !== "clear", source);
  }
});

test.inProcess("A turn is held only if it changed a file, and may be held", async (box) => {
  const [talk] = await begin(box, [...LINT, "--deny"]);
  await box.add("Standing.");
  await talk.edit("a.go");
  const spared = [
    { stop_hook_active: true },
    { last_assistant_message: "Done. **Shall I go on?**\n" },
    { background_tasks: [{ type: "subagent", status: "running" }] },
    { agent_id: "sub" },
    { hook_event_name: "SubagentStop" },
  ];
  for (const more of spared) assert.equal(await talk.finish(more), "", JSON.stringify(more));
  await talk.prompt("<task-notification><result>done</result>");
  const server = { background_tasks: [{ type: "shell", status: "running" }] };
  assert.deepEqual(items(await talk.finish(server)), ["Lint."]);

  // Once a turn, even after it was met.
  await talk.shell("make lint");
  await talk.edit("a.go");
  assert.equal(await talk.finish(), "");
  await talk.prompt();
  assert.equal(await talk.finish(), "", "this turn changed nothing");
  await talk.edit("b.go");
  assert.match(await talk.finish(), /b\.go, a\.go/);
  await talk.prompt();
  await talk.edit("b.go");
  assert.equal(await talk.finish(), "", "it was raised and left unmet");
  await talk.shell("make lint");
  await talk.edit("b.go");
  assert.notEqual(await talk.finish(), "");
});

test.inProcess("A rule that is no gate comes with the next prompt, or with the command", async (box) => {
  for (const agent of ["claude", "gemini"]) {
    const [talk] = await begin(
      box,
      [...LINT, ...AT_COMMIT, "--before", "finish", "--no-gate"],
      agent,
    );
    await talk.edit("a.go");
    assert.equal(await talk.finish(), "");
    assert.match(await talk.prompt(), /not met yet:\n- Lint.\n.*run `make lint`/);
    assert.equal(await talk.prompt(), "");
    const { refused, text } = await talk.shell("git commit");
    assert.deepEqual([refused, items(text)], [false, ["Lint."]]);
  }
});

test.inProcess("A needed change counts from the start of the conversation, by anyone", async (box) => {
  const old = box.write("gen/api/schema.json");
  Deno.utimeSync(old, 1, 1);
  const rule = [
    "Generate.",
    "--path",
    "*.proto",
    "--needs-change",
    "gen/**",
    ...AT_COMMIT,
    "--deny",
  ];
  const [talk] = await begin(box, rule);
  await talk.edit("a.proto");
  assert.match((await talk.shell("git commit")).text, /update gen\/\*\*, .* along with a\.proto\./);
  assert.ok(!await talk.refuses("echo > gen/new.json && git commit"));
  assert.ok(await talk.refuses("git commit"), "that write did not happen");
  Deno.utimeSync(old, 1, Date.now() / 1000 + 1);
  assert.ok(!await talk.refuses("git commit"));
});

test.inProcess("A search that is cut short counts as met", async (box) => {
  for (let n = 0; n <= MAX_SEARCHED; n++) box.write(`many/${n}`);
  for (const [glob, isOwed] of [["CHANGES", false], ["/CHANGES", true]]) {
    const { rule, warnings } = await box.json([
      "rule",
      "add",
      glob,
      "--path",
      "**",
      "--needs-change",
      glob,
    ]);
    assert.equal(/cut short/.test(warnings.join()), !isOwed);
    const talk = new Working(box);
    await talk.edit("a.go");
    assert.equal((await talk.finish()).includes(rule.id), isOwed);
  }
});

test.inProcess("Each new file needs its counterpart, but for the counterparts themselves", async (box) => {
  box.write("src/Old.vue");
  const need = ["--needs-file", "{dir}/{name}.{test,spec}.*"];
  const [talk] = await begin(box, ["Test it.", "--path", "*.vue", ...need, ...AT_COMMIT, "--deny"]);
  const needed = async () =>
    (await talk.shell("git commit")).text.match(/(?<=for the new )[^\s;]+vue/g);
  for (
    const file of ["src/Old.vue", "src/A.test.vue", "src/[id]/B{1}.vue", "Root.vue", "Gone.vue"]
  ) await talk.edit(file);
  Deno.removeSync(box.path("Gone.vue"));
  assert.deepEqual(await needed(), ["Root.vue", "src/[id]/B{1}.vue"]);
  box.write("src/i/B{1}.test.ts");
  box.write("src/Root.test.ts");
  assert.deepEqual(await needed(), ["Root.vue", "src/[id]/B{1}.vue"]);
  box.write("src/[id]/B{1}.spec.ts");
  assert.deepEqual(await needed(), ["Root.vue"]);
  assert.ok(!await talk.refuses("echo > Root.test.js && git commit"));
});

test.inProcess("Changes count in the work tree that holds them", async (box) => {
  await box.commit();
  const tree = `${box.folder}/tree`;
  await box.git(["worktree", "add", "-q", tree]);
  const [talk] = await begin(box, [...LINT, ...AT_COMMIT, "--before", "finish", "--deny"]);
  await talk.edit(`${tree}/a.go`);
  assert.deepEqual(
    [await talk.refuses("git commit"), await talk.refuses(`cd ${tree}; git commit`)],
    [false, true],
  );
  assert.match(await talk.finish(), /to a\.go \(in .*\/tree\)\./);
});

test.inProcess("Without obligations, the end of a turn and a write record nothing", async (box) => {
  await box.add("Use pnpm.", "--command", "npm install");
  const talk = new Working(box);
  await talk.start();
  const before = box.snapshot();
  await talk.edit("a.go");
  await talk.shell("make lint a.go");
  assert.equal(await talk.finish(), "");
  assert.deepEqual(box.snapshot(), before);
});
