// Agents on Windows run hook lines under PowerShell, where there is no `true` and no `sh`.
import assert from "node:assert/strict";
import { hookEntries } from "../../../lib/agents/entries.ts";
import { AGENTS } from "../../../lib/agents/table.ts";
import { converse, Cursor } from "../../support/cursor.ts";
import { installLine, putOnPath, runCopy, sessionStart } from "../../support/lines.ts";
import { items, readReply, test } from "../../support/sandbox.ts";
import { CLIENTS_FOLDER } from "./support/clients.ts";

const RULE = "Привет, 世界.";
// bin/pwsh is a script that needs the usual PATH.
const PWSH = [`${CLIENTS_FOLDER}/powershell/powershell/pwsh`, "-NoProfile", "-NonInteractive"];
const OFFLINE = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };

async function run(box, line, env = {}, stdin = sessionStart(box)) {
  // Gemini adds this to every line.
  const command = `${line}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`;
  return readReply(
    await box.run([...PWSH, "-Command", command], {
      stdin,
      env: { PATH: `${box.folder}/bin`, ...OFFLINE, ...env },
    }),
  );
}

/** Makes bee's commands believe that they run on Windows. */
function pretendWindows(box) {
  const preload = box.write(
    `${box.folder}/windows.js`,
    'Object.defineProperty(Deno, "build", { value: { ...Deno.build, os: "windows" } });',
  );
  box.program = box.program.toSpliced(-1, 0, `--preload=${preload}`);
}

/** Installs an agent's hook, and gives the one line that all of its entries have. */
async function writtenLine(box, agent, ...flags) {
  const { agents: [{ file }] } = await box.json(["hook", "install", "--agent", agent, ...flags]);
  const lines = new Set(hookEntries(JSON.parse(box.read(file))).map(({ command }) => command));
  assert.equal(lines.size, 1);
  const [line] = lines;
  // Windows PowerShell 5.1 has neither, which this one would not show.
  assert.doesNotMatch(line, /&&|\|\|/);
  return line;
}

for (
  const { name } of AGENTS.filter(({ setup }) => setup.kind === "settings" && !setup.plainLine)
) {
  test(`${name}'s lines deliver under PowerShell, and exit 0 without bee`, async (box) => {
    await box.add(RULE);
    runCopy(box, "it's ‘a’ $path #> (x)");
    const project = await writtenLine(box, name, "--project");
    assert.equal((await run(box, project)).reply, undefined);
    putOnPath(box);
    assert.deepEqual(items((await run(box, project)).text), [RULE]);

    pretendWindows(box);
    const user = await writtenLine(box, name);
    const inSh = await box.run(["sh", "-c", user], { stdin: sessionStart(box) });
    assert.deepEqual(items(readReply(inSh).text), [RULE]);
    assert.deepEqual(items((await run(box, user, { PATH: "/nowhere" })).text), [RULE]);
    const gone = user.replaceAll(Deno.execPath(), "/gone/deno");
    assert.deepEqual(items((await run(box, gone)).text), [RULE]);
    assert.equal((await run(box, gone, { PATH: "/nowhere" })).reply, undefined);
  });
}

test("Under PowerShell a line falls back only if its program fails, and outlasts a failing bee", async (box) => {
  await box.add(RULE);
  pretendWindows(box);
  const line = await installLine(box, "claude");
  putOnPath(box, "echo twice; exit 2");
  assert.deepEqual(items((await run(box, line)).text), [RULE]);
  putOnPath(box, "exit 2");
  const failing = line.replaceAll(Deno.execPath(), `${box.folder}/bin/bee`);
  assert.equal((await run(box, failing)).reply, undefined);
  assert.deepEqual((await run(box, failing, { CURSOR_PROJECT_DIR: box.repo })).reply, {});
});

/** Cursor on Windows, which pipes a file with a byte order mark into the line. */
function cursorOnWindows(box) {
  Object.assign(box.env, OFFLINE);
  const cursor = new Cursor(box, (command, json) => {
    const file = box.write(`${box.folder}/${crypto.randomUUID()}.json`, json);
    return [[...PWSH, "-Command", `Get-Content -Raw '${file}' | & { $input | ${command} }`], ""];
  });
  cursor.prefix = "\ufeff\ufeff";
  return cursor;
}

test("Cursor's line holds a conversation in its PowerShell wrapper", async (box) => {
  runCopy(box, "it's ‘a’ $path #> (x)");
  pretendWindows(box);
  await writtenLine(box, "cursor");
  await converse(cursorOnWindows(box));
  await box.ok(["hook", "uninstall"]);
  assert.deepEqual(
    Object.keys(box.snapshot(box.home)).filter((file) => /hooks\.json/.test(file)),
    [],
  );
});

test("In Cursor's PowerShell wrapper one line answers, and Claude's logs nothing", async (box) => {
  await box.add(RULE);
  putOnPath(box);
  pretendWindows(box);
  const cursor = cursorOnWindows(box);
  for (const flags of [["--project"], []]) await installLine(box, "claude", ...flags);
  const before = box.snapshot();
  assert.deepEqual(await cursor.send("session-start"), {});
  assert.deepEqual(box.snapshot(), before);
  for (const flags of [["--project"], []]) {
    await installLine(box, "cursor", ...flags);
    assert.deepEqual(await cursor.rules("session-start"), [RULE]);
  }
});
