// Finds the functions that usual hook calls run, by making such calls. Deno loads the whole code cache
// on every run, so compiling the others ahead would cost more than it saves.
import { dirname } from "@std/path/posix/dirname";
import { parse } from "acorn";
import { full } from "acorn-walk";

const INPUTS = {
  Write: { file_path: "src/a.ts", content: "const a = 1;\n" },
  Edit: { file_path: "src/a.ts", old_string: "a", new_string: "b" },
  Bash: { command: 'git log -n 3 --format="%s" | head; npm test 2>&1 && cat src/a.ts > out' },
  Read: { file_path: "src/a.ts" },
};
const PAYLOADS = [
  { hook_event_name: "SessionStart", source: "startup" },
  { hook_event_name: "UserPromptSubmit", prompt: "Why do the retries in src/a.ts keep failing?" },
  // The end of a turn that has changed files waits for git, so compiling ahead would save little.
  { hook_event_name: "Stop" },
  ...Object.entries(INPUTS).map(([tool_name, tool_input]) => ({
    hook_event_name: "PreToolUse",
    tool_name,
    tool_input,
  })),
  { hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: INPUTS.Bash },
];

const ITEMS = Array.from({ length: 40 }, (_, n) => ({
  id: `${10_000_000 + n}`,
  text: `Failed retries of job_${n} are logged.`,
  paths: n % 2 ? ["src/**/*.{ts,tsx}", "*a*.sql", "src/?.{ts,js}"] : [],
}));
const TRIGGERS = [
  { id: "aaaaaaaa", text: "No force.", commands: ["git push --force"] },
  { id: "bbbbbbbb", text: "No console.", content: ["console\\.\\w+"] },
  { id: "eeeeeeee", text: "Take care.", use: ["no-any", "no-release"] },
];

const OBLIGATIONS = [
  { id: "cccccccc", text: "Lint.", paths: ["src/"], needsRun: ["make lint"] },
  { id: "dddddddd", text: "Test.", paths: ["src/"], needsFile: ["{dir}/{name}.{test,spec}.ts"] },
];

/** A few personal items, and in `team` enough shared ones for an index, with every feature on. */
const FILES: Record<string, string | object> = {
  "bee/global/rules.json": { version: 4, rules: [...ITEMS, ...TRIGGERS, ...OBLIGATIONS] },
  "bee/global/notes.json": { notes: ITEMS },
  "bee/global/config.json": { version: 1, delivery: "fixed" },
  "team/.bee/config.json": { version: 1, delivery: "adaptive", ruleFiles: "follow" },
  "own/AGENTS.md": "# Style\n\nUse `@types/node`.\n",
  "own/.cursor/rules/a.mdc": "Use types.\n",
  "team/AGENTS.md": "# Style\n\nBe brief.\n",
  "team/.cursor/rules/a.mdc": "---\nglobs: src/**\n---\nUse types.\n",
};
for (const project of ["own", "team"]) {
  FILES[`${project}/.git/config`] = `[remote "origin"]\nurl = git@example.com:a/${project}.git\n`;
  FILES[`${project}/src/a.ts`] = "a\n";
}
for (const item of ITEMS) FILES[`team/.bee/notes/${item.id}.json`] = item;

/** Instruments code so that each function records its chunk's `name` and its own offset when run. */
export function traced(code: string, name: string): string {
  const marks: [at: number, text: string][] = [];
  full(parse(code, { ecmaVersion: "latest", sourceType: "module" }), (node) => {
    if (!("params" in node)) return;
    const [{ body }, note] = [node, `functionsRun.add("${name} ${node.start}")`];
    if (body.type === "BlockStatement") marks.push([body.start + 1, `${note};`]);
    else marks.push([body.start, `(${note},`], [body.end, ")"]);
  });
  return marks.sort(([a], [b]) => b - a)
    .reduce((text, [at, mark]) => text.slice(0, at) + mark + text.slice(at), code);
}

/** Makes the usual calls with a traced script and warm caches. Returns the functions that ran. */
export function runUsualCalls(script: string): Set<string> {
  const folder = Deno.makeTempDirSync({ prefix: "bee-build-" });
  const write = (name: string, content: string | object): void => {
    Deno.mkdirSync(dirname(`${folder}/${name}`), { recursive: true });
    const text = typeof content === "string" ? content : JSON.stringify(content);
    Deno.writeTextFileSync(`${folder}/${name}`, text);
  };
  const call = (project: string, payload: object): string[] => {
    write("payload", { ...payload, session_id: project, cwd: `${folder}/${project}` });
    const { success, stderr } = new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", "--no-config", "--no-lock", "traced.js", "hook", "run", "--results"],
      cwd: folder,
      clearEnv: true,
      env: {
        HOME: folder,
        BEE_HOME: "bee",
        DENO_DIR: `${folder}/deno`,
        DENO_NO_UPDATE_CHECK: "1",
        SystemRoot: Deno.env.get("SystemRoot") ?? "",
      },
    }).outputSync();
    if (!success) throw new Error(`The hook failed: ${new TextDecoder().decode(stderr)}`);
    return JSON.parse(Deno.readTextFileSync(`${folder}/run`));
  };
  try {
    for (const [name, content] of Object.entries(FILES)) write(name, content);
    write("traced.js", `(${prelude})();\n${script}`);
    for (const payload of [PAYLOADS[0], PAYLOADS[3]]) call("team", payload);
    Deno.removeSync(`${folder}/bee/contexts`, { recursive: true });
    return new Set(["own", "team"].flatMap((name) => PAYLOADS.flatMap((one) => call(name, one))));
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

/** Runs before the traced script. */
function prelude(): void {
  const functionsRun = new Set<string>();
  const [payload, now] = [Deno.openSync("payload"), Date.now()];
  Object.assign(globalThis, { functionsRun });
  Deno.stdin.readSync = (buffer) => payload.readSync(buffer);
  // Files that were just written would not be indexed.
  Date.now = () => now + 60_000;
  addEventListener(
    "unload",
    () => Deno.writeTextFileSync("run", JSON.stringify([...functionsRun])),
  );
}
