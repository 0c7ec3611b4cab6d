// Agents on Windows run hook lines under PowerShell, where there is no `true` and no `sh`.
import assert from "node:assert/strict";
import { hookEntries } from "../../../lib/agents/entries.ts";
import { AGENTS } from "../../../lib/agents/table.ts";
import { installLine, putOnPath, runCopy, sessionStart } from "../../support/lines.ts";
import { items, readReply, test } from "../../support/sandbox.ts";
import { CLIENTS_FOLDER } from "./support/clients.ts";

const RULE = "Привет, 世界.";

async function run(box, line, env = {}, stdin = sessionStart(box)) {
  // bin/pwsh is a script that needs the usual PATH.
  const pwsh = [`${CLIENTS_FOLDER}/powershell/powershell/pwsh`, "-NoProfile", "-NonInteractive"];
  // Gemini adds this to every line.
  const command = `${line}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`;
  return readReply(
    await box.run([...pwsh, "-Command", command], {
      stdin,
      env: {
        PATH: `${box.folder}/bin`,
        POWERSHELL_TELEMETRY_OPTOUT: "1",
        POWERSHELL_UPDATECHECK: "Off",
        ...env,
      },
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

for (const { name } of AGENTS.filter(({ setup }) => setup.kind === "settings")) {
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

test("Claude's line prints {} and logs nothing in Cursor's PowerShell wrapper", async (box) => {
  await box.add(RULE);
  putOnPath(box);
  const project = await installLine(box, "claude", "--project");
  pretendWindows(box);
  const user = await installLine(box, "claude");
  const file = box.write(`${box.folder}/payload.json`, '\ufeff{"cursor_version": "3"}');
  const before = box.snapshot();
  for (const line of [project, user]) {
    const wrapped = `Get-Content -Raw '${file}' | & { $input | ${line} }`;
    assert.deepEqual((await run(box, wrapped, { CURSOR_PROJECT_DIR: box.repo }, "")).reply, {});
  }
  assert.deepEqual(box.snapshot(), before);
});
