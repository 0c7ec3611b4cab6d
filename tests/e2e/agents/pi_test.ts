// What is peculiar to pi: bee runs inside it, beside other extensions, and must absorb every failure.
import assert from "node:assert/strict";
import { putOnPath, runCopy } from "../../support/lines.ts";
import { test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { converse, counts, inLane, install } from "./support/converse.ts";
import { arrivals, init, marks } from "./support/project.ts";

const { write, read, shell } = CLIENTS.pi;
const RULES = [
  { text: "M_session", scope: "session" },
  { text: "M_prompt", scope: "prompt" },
  { text: "M_path", paths: ["src/*.ts"] },
];
const DENIAL = { text: "M_deny", paths: ["gen/**"], deny: true, gate: true };

const marksIn = (requests) => inLane(requests).map((request) => marks(request).join(" "));
const setUp = (box, file, text) => box.write(`${box.home}/.pi/agent/${file}`, text);

for (const delivery of ["fixed", "adaptive"]) {
  test(`pi has each rule once after a compaction within a turn, in ${delivery} mode`, async (box) => {
    await box.seed(RULES);
    await box.ok(["config", "set", "delivery", delivery]);
    await init(box, "pi", { "AGENTS.md": "M_own", "src/AGENTS.md": "M_nested" });
    setUp(box, "settings.json", '{"compaction": {"keepRecentTokens": 10}}');
    // The last call stays in the history, and is made long enough to fill what pi keeps.
    const filling = { ...shell(`true ${"word ".repeat(40)}`), tokens: 199_000 };
    const requests = await converse(box, "pi", [write("src/a.ts"), filling, write("src/b.ts")]);
    assert.match(inLane(requests)[2].text, /Scripted summary/);
    assert.deepEqual(marksIn(requests), [
      "own prompt session",
      "nested own path prompt session",
      "own session",
      "nested own path session",
    ]);
  });
}

test("pi loads one main file from each folder down to its start, and bee sends only the others", async (box) => {
  await init(box, "pi", {
    "AGENTS.override.md": "M_override",
    "AGENTS.md": "M_replaced",
    "a/AGENTS.md": "M_agents\n\n@more.md",
    "a/more.md": "M_more",
    "a/CLAUDE.md": "M_beside",
    "a/b/CLAUDE.md": "M_claude",
    "a/b/c/AGENTS.md": "M_below",
    "a/b/c/x.ts": "",
  });
  const requests = await converse(box, "pi", [read("c/x.ts")], { cwd: box.path("a/b") });
  assert.deepEqual(arrivals(inLane(requests)), ["agents claude more override", "below"]);
});

test("pi, when resumed, has the session block once and its history's rules once", async (box) => {
  await box.seed(RULES);
  await box.ok(["config", "set", "delivery", "adaptive"]);
  await install(box, "pi");
  const steps = [write("src/a.ts"), { text: "done" }, write("src/b.ts")];
  const requests = await converse(box, "pi", steps, { prompts: ["first", "second"] });
  assert.deepEqual(arrivals(inLane(requests)), ["prompt session", "path", "prompt", ""]);
});

test("pi gets the session block though another extension replaces the system prompt", async (box) => {
  await box.seed(RULES);
  await install(box, "pi");
  setUp(
    box,
    "extensions/persona.js",
    'export default (pi) => pi.on("before_agent_start", () => ({ systemPrompt: "M_persona" }));',
  );
  const [request] = await converse(box, "pi", []);
  assert.deepEqual([marks(request), request.systemMessages], [["persona", "prompt", "session"], 1]);
});

test("pi is refused a file under each spelling that its tools accept", async (box) => {
  await box.seed([DENIAL]);
  await install(box, "pi");
  Deno.symlinkSync(box.repo, `${box.home}/shop`);
  const paths = ["gen/a b.ts", "~/shop/gen/a b.ts", `file://${box.repo}/%67en/a%20b.ts`];
  const requests = await converse(box, "pi", paths.map(write), { watch: [box.path(paths[0])] });
  assert.deepEqual(arrivals(requests), ["", "deny", "deny", "deny"]);
  assert.deepEqual(requests.at(-1).existing, []);
});

test("pi's model gets the rules and refusals of the calls in its script, and replay sees them", async (box) => {
  await box.seed([RULES[2], DENIAL]);
  await install(box, "pi");
  setUp(box, "settings.json", '{"defaultTools": ["+codemode"]}');
  const script = (code) => ({ calls: [{ tool: "codemode", args: { code } }] });
  const writing = (path) => `await tools.write({ path: "${path}", content: "x" })`;
  const requests = await converse(box, "pi", [
    script(writing("src/a.ts")),
    script(writing("gen/a.ts")),
    script(`try { ${writing("gen/a.ts")} } catch {}`),
  ], { watch: [box.path("src/a.ts"), box.path("gen/a.ts")] });
  assert.deepEqual(arrivals(requests), ["", "path", "deny", "deny"]);
  assert.deepEqual(requests.at(-1).existing, [box.path("src/a.ts")]);
  assert.equal((await box.json(["replay", "--path", "gen/**"])).rules[0].fired, 2);
});

test("pi gets each rule once from a project's extension, and from both once bee has moved", async (box) => {
  await box.seed(RULES);
  box.write("package.json", '{"type": "commonjs"}');
  putOnPath(box);
  const last = async () =>
    marksIn(await converse(box, "pi", [write("src/a.ts")], { env: { BEE_HOME: box.beeHome } }))[1];
  await install(box, "pi", "--project");
  assert.equal(await last(), "path prompt session");
  const copy = runCopy(box, "22.1.0");
  await install(box, "pi");
  Deno.removeSync(copy);
  assert.equal(await last(), "path prompt session");
});

const BROKEN = {
  "is not on PATH": undefined,
  "crashes": "echo crash >&2; exit 2",
  "prints nonsense": 'echo "{ nonsense"',
  "prints null": "echo null",
  // The child of a killed program keeps the pipe open.
  "hangs before a tool": "case $(cat) in *PreToolUse*) sleep 600;; esac",
};

for (const [fault, script] of Object.entries(BROKEN)) {
  test(`pi starts, runs its tool and ends its turn while bee ${fault}`, async (box) => {
    await install(box, "pi", "--project");
    if (script) putOnPath(box, script);
    const requests = await converse(box, "pi", [write("a.ts")]);
    assert.deepEqual(requests.map((request) => counts(request, "Successfully wrote")), [[0], [1]]);
    assert.equal(box.read("a.ts"), "x\n");
  });
}

test("pi starts after an uninstall through a symlink, and a new install works", async (box) => {
  await box.seed(RULES);
  setUp(box, "extensions/.keep");
  const target = box.write(`${box.folder}/dotfiles/bee.js`);
  Deno.symlinkSync(target, `${box.home}/.pi/agent/extensions/bee.js`);
  await install(box, "pi");
  await box.ok(["hook", "uninstall"]);
  assert.deepEqual(marksIn(await converse(box, "pi", [])), [""]);
  await install(box, "pi");
  assert.deepEqual(marksIn(await converse(box, "pi", [])), ["prompt session"]);
});
