// bee as users get it: from npm, from a git URL, by deno install, and compiled.
import assert from "node:assert/strict";
import { items, numbered, readReply, ROOT, test } from "../../support/sandbox.ts";
import { SAMPLE_CHECKS, SAMPLES } from "../../support/transcripts.ts";

/** Runs a tool with this machine's own environment, which says where packages come from. */
async function tool([program, ...args], cwd = ROOT) {
  const env = Object.entries(Deno.env.toObject()).filter(([name]) =>
    !/^npm_(config_(local_)?prefix|package|lifecycle)/.test(name)
  );
  const { success, stdout, stderr } = await new Deno.Command(program, {
    args,
    cwd,
    clearEnv: true,
    env: Object.fromEntries(env),
  }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).trim();
}

/** Add, install, hook, steering and doctor, with neither Node nor Deno on PATH. */
async function smoke(box, program) {
  box.program = [program];
  box.write("CLAUDE.md", "# Style\n\n- Keep functions short.\n");
  await box.seed(numbered(12), ["Redis restarts at night."]);
  await box.ok(["import"]);
  const { id } = await box.add("Over the cap.");
  const [{ command }] = (await box.json(["hook", "install", "--agent", "claude"])).agents;
  assert.ok(!command.includes(ROOT) || command.includes(Deno.execPath()), command);
  const stdin = JSON.stringify({
    hook_event_name: "UserPromptSubmit",
    session_id: "a",
    cwd: box.repo,
    prompt: "redis",
  });
  const { text } = readReply(await box.run(["sh", "-c", command], { stdin }));
  assert.deepEqual(items(text), [...numbered(12), "Redis restarts at night."]);
  assert.deepEqual((await box.json(["steering"])).withheld.map((row) => row.id), [id]);
  assert.match(await box.ok(["doctor"]), /No problems/);
  assert.match(await box.ok(["budget"]), /total/);
  return command;
}

/** Checks in a rule file, through the hook's line and over the sample transcripts. */
async function smokeChecks(box, command) {
  box.write("AGENTS.md", SAMPLE_CHECKS);
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  const hook = async (hook_event_name, tool_name?, tool_input?) => {
    const payload = { hook_event_name, tool_name, tool_input, session_id: "b", cwd: box.repo };
    return readReply(await box.run(["sh", "-c", command], { stdin: JSON.stringify(payload) }));
  };
  assert.ok((await hook("PreToolUse", "Bash", { command: "git push --force" })).refused);
  await hook("PreToolUse", "Write", { file_path: box.path("src/a.ts"), content: "x" });
  box.write("src/a.ts", "x");
  assert.match((await hook("Stop")).text, /run `npm test`/);
  const { rules } = await box.json(["replay", "--transcript", SAMPLES]);
  assert.deepEqual(rules.map(({ fired }) => fired), [6, 6, 6, 6, 5]);
}

let packed;

/** Puts the file that `npm pack` makes into the sandbox, and gives its name. */
async function pack(box) {
  packed ??= Deno.readFileSync(
    `${box.folder}/${await tool(["npm", "pack", "--silent", "--pack-destination", box.folder])}`,
  );
  box.write(`${box.folder}/bee.tgz`, packed);
  return "bee.tgz";
}

test("bee from npm pack delivers a rule", async (box) => {
  const archive = await pack(box);
  await tool(
    ["npm", "install", "--global", "--prefix", `${box.folder}/a prefix`, `./${archive}`],
    box.folder,
  );
  assert.ok(!(await smoke(box, `${box.folder}/a prefix/bin/bee`)).includes(ROOT));
});

test("The npm package is a typed library, whose installHooks names the package's script", async (box) => {
  const app = `${box.folder}/an app`;
  box.write(`${app}/package.json`, '{"type":"module"}');
  await tool(["npm", "install", "--omit=optional", `../${await pack(box)}`], app);
  box.write(
    `${app}/use.ts`,
    `import { addRule, BeeError, installHooks, openWorkspace, type Rule } from "bee-hooks";
    const workspace = openWorkspace({ cwd: Deno.args[0] });
    const rule: Rule = (await addRule(workspace, { text: "From the library." })).rule;
    // @ts-expect-error
    const error = await addRule(workspace, { text: "x", scope: "often" }).catch((thrown) => thrown);
    const { agents } = await installHooks(workspace, { agents: ["claude"] });
    console.log(JSON.stringify([rule.scope, error instanceof BeeError, agents[0].command]));`,
  );
  const output = await box.must([Deno.execPath(), "run", "--check=all", "-A", "use.ts", box.repo], {
    cwd: app,
  });
  const [scope, refused, command] = JSON.parse(output);
  assert.deepEqual([scope, refused], ["always", true]);
  assert.ok(command.includes(`${app}/node_modules/bee-hooks/dist/hook/bee.js`), command);
  const stdin = JSON.stringify({ hook_event_name: "SessionStart", cwd: box.repo });
  const { text } = readReply(await box.run(["sh", "-c", command], { stdin }));
  assert.deepEqual(items(text), ["From the library."]);
  assert.match(box.read(`${app}/node_modules/bee-hooks/dist/LICENSES.txt`), /globrex/);
});

test("bee from a git URL delivers a rule", async (box) => {
  const source = await box.init(`${box.folder}/source`);
  await tool([
    "sh",
    "-c",
    'git ls-files -z -co --exclude-standard | xargs -0 cp --parents -t "$0"',
    source,
  ]);
  await box.commit(source);
  await tool([
    "npm",
    "install",
    "--global",
    "--install-links",
    "--allow-git=all",
    "--prefix",
    `${box.folder}/prefix`,
    `git+file://${source}`,
  ], box.folder);
  assert.ok(!(await smoke(box, `${box.folder}/prefix/bin/bee`)).includes(ROOT));
});

test("bee from the install task's deno install delivers a rule", async (box) => {
  const { install } = JSON.parse(box.read(`${ROOT}/deno.json`)).tasks;
  const args = install.split("&& deno ").at(-1).split(" ");
  await box.must([Deno.execPath(), ...args], {
    cwd: ROOT,
    env: { DENO_INSTALL_ROOT: `${box.folder}/root` },
  });
  box.env.PATH += `:${Deno.execPath().replace(/\/[^/]*$/, "")}`;
  await smoke(box, `${box.folder}/root/bin/bee`);
});

test("The compiled binary delivers a rule, holds checks and replays sessions", async (box) => {
  const binary = `${box.folder}/bee-binary`;
  await tool([Deno.execPath(), "run", "-A", "--no-config", "tools/compile.ts", binary]);
  const command = await smoke(box, binary);
  assert.doesNotMatch(command, /deno/);
  await smokeChecks(box, command);
});
