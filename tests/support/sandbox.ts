// A scratch HOME, BEE_HOME and git repository, and bee running in them. Under `test`, each call of
// bee is a real process of the built script. Under `test.inProcess`, it is a call of the sources.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { requireFreshBuild } from "./build.ts";
import { runInProcess } from "./in_process.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");
export const SCRIPT = `${ROOT}/dist/bee.js`;
/** The script that an installed line runs. */
export const HOOK_SCRIPT = `${ROOT}/dist/hook/bee.js`;
export const RUN =
  "run --quiet --no-config --no-lock --allow-read --allow-write --allow-env --allow-run".split(" ");
const onAdapters = import.meta.resolve("@std/jsonc/parse").includes("/tools/std/");
const importMap = onAdapters ? `${ROOT}/tools/npm_imports.json` : Deno.env.get("BEE_IMPORT_MAP");
/** The flags that make a child Deno resolve `@std` as this one does. */
export const IMPORT_FLAGS = importMap
  ? [`--import-map=${importMap}`, "--node-modules-dir=manual"]
  : [];

export interface Options {
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: string | Uint8Array;
  uid?: number;
  /** How this one call of bee runs, where that differs from the rest of its test. */
  inProcess?: boolean;
}

let isBuildChecked = false;

/** Checks once for each test file that the build is fresh. In-process tests need no build. */
export function checkBuild() {
  if (!isBuildChecked) requireFreshBuild(ROOT);
  isBuildChecked = true;
}

export class Sandbox {
  folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "bee-test-" }));
  home = `${this.folder}/home`;
  beeHome = `${this.folder}/bee`;
  repo = `${this.folder}/shop`;
  program = [Deno.execPath(), ...RUN, SCRIPT];
  env: Record<string, string> = {
    PATH: "/usr/bin:/bin",
    HOME: this.home,
    BEE_HOME: this.beeHome,
    DENO_NO_UPDATE_CHECK: "1",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  /** Whether `bee`, and all that is built on it, runs in this process. `run` and `spawn` never do. */
  inProcess = false;
  #ids = 0;

  static async create(remote: string | null = "git@example.com:acme/shop.git") {
    const box = new Sandbox();
    box.write(`${box.home}/.gitconfig`, "[user]\nname = global-author\nemail = dev@example.com\n");
    await box.init(box.repo, remote);
    return box;
  }

  async init(folder: string, remote: string | null = null) {
    await this.git(["init", "-q", "-b", "main", folder], this.folder);
    if (remote) await this.git(["remote", "add", "origin", remote], folder);
    return folder;
  }

  spawn(
    [program, ...args]: string[],
    { cwd = this.repo, env = {}, stdin = "", uid }: Options = {},
  ) {
    if (args.some((word) => word.includes(`${ROOT}/dist/`))) checkBuild();
    const child = new Deno.Command(program, {
      args,
      cwd,
      uid,
      gid: uid,
      clearEnv: true,
      env: this.#variables(env),
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const writer = child.stdin.getWriter();
    const fed = writer.write(bytesOf(stdin)).then(() => writer.close()).catch(() => {});
    const done = Promise.all([child.output(), fed]).then(([{ code, stdout, stderr }]) => ({
      code,
      stdout: new TextDecoder().decode(stdout),
      stderr: new TextDecoder().decode(stderr),
    }));
    return { child, done };
  }

  #variables(changes: Options["env"]) {
    const variables = Object.entries({ ...this.env, ...changes });
    return Object.fromEntries(variables.filter(([, value]) => value !== undefined));
  }

  run(command: string[], options?: Options) {
    return this.spawn(command, options).done;
  }

  /** Runs a program that must succeed, and gives its stdout. */
  async must(command: string[], options?: Options) {
    return stdoutOfSuccess(command, await this.run(command, options));
  }

  git(args: string[], cwd = this.repo) {
    return this.must(["git", ...args], { cwd });
  }

  async commit(cwd = this.repo) {
    await this.git(["add", "-A"], cwd);
    await this.git(["commit", "-q", "--allow-empty", "-m", "change"], cwd);
  }

  bee(args: string[], options: Options = {}) {
    const { inProcess = this.inProcess, cwd = this.repo, env, stdin = "", uid } = options;
    if (!inProcess) return this.run([...this.program, ...args], options);
    assert.equal(uid, undefined, "Only a real process can run as another user.");
    return runInProcess(args, { cwd, env: this.#variables(env), stdin: bytesOf(stdin) });
  }

  /** Runs a command of bee that must succeed, and gives its stdout. */
  async ok(args: string[], options?: Options) {
    return stdoutOfSuccess(args, await this.bee(args, options));
  }

  /** The `--json` output of a command, whatever its exit code. */
  async json(args: string[], options?: Options) {
    const { stdout, stderr, code } = await this.bee([...args, "--json"], options);
    assert.equal(stderr, "");
    const data = JSON.parse(stdout);
    assert.equal(data.schema, 1);
    return Object.defineProperty(data, "exit", { value: code });
  }

  async add(text: string, ...flags: string[]) {
    const { rule, error } = await this.json(["rule", "add", text, ...flags]);
    assert.equal(error, undefined);
    return rule;
  }

  /** Stores many items with one command. A string is an item's text. Gives their ids. */
  async seed(rules: (string | object)[], notes: (string | object)[] = [], options?: Options) {
    const item = (fields: string | object) => ({
      id: (0xa0000000 + ++this.#ids).toString(16),
      createdAt: new Date(Date.UTC(2026, 0, 1) + this.#ids * 1000).toISOString(),
      ...typeof fields === "string" ? { text: fields } : fields,
    });
    const data = { rules: rules.map(item), notes: notes.map(item) };
    await this.ok(
      ["import", this.write(`${this.folder}/seed.json`, JSON.stringify(data))],
      options,
    );
    return [...data.rules, ...data.notes].map(({ id }) => id);
  }

  /** Feeds the hook, checks its promises, and gives the reply with the text in it. */
  async hook(
    payload: object,
    { agent, flags = [], ...options }: Options & { agent?: string; flags?: string[] } = {},
  ) {
    const stdin = JSON.stringify({ session_id: "one", cwd: options.cwd ?? this.repo, ...payload });
    return readReply(
      await this.bee(["hook", "run", ...agent ? ["--agent", agent] : [], ...flags], {
        stdin,
        ...options,
      }),
    );
  }

  async start(source = "startup", more = {}) {
    return (await this.hook({ hook_event_name: "SessionStart", source, ...more })).text;
  }

  async prompt(prompt = "go on", more = {}) {
    return (await this.hook({ hook_event_name: "UserPromptSubmit", prompt, ...more })).text;
  }

  tool(tool_name: string, tool_input: object, more = {}) {
    return this.hook({ hook_event_name: "PreToolUse", tool_name, tool_input, ...more });
  }

  touch(file: string, more = {}) {
    return this.tool("Write", { file_path: this.path(file), content: "x" }, more);
  }

  path(file: string) {
    return file.startsWith("/") ? file : `${this.repo}/${file}`;
  }

  write(file: string, content: string | Uint8Array = "") {
    const path = this.path(file);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeFileSync(path, bytesOf(content));
    return path;
  }

  read(file: string) {
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(this.path(file)));
  }

  /** The path of one of the project's own files in the bee folder. */
  async stored(name: string) {
    return `${dirname((await this.json(["steering"])).log.path)}/${name}`;
  }

  /** Every file below a folder, with its content. */
  snapshot(folder = this.beeHome): Record<string, string> {
    const entries = [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory, isFile }) => {
      const path = `${folder}/${name}`;
      return isDirectory
        ? Object.entries(this.snapshot(path))
        : [[path, isFile ? this.read(path) : "link"]];
    });
    return Object.fromEntries(entries);
  }

  [Symbol.dispose]() {
    try {
      Deno.removeSync(this.folder, { recursive: true });
    } catch {
      // The test has left a folder that may not be written.
      new Deno.Command("chmod", { args: ["-R", "u+rwX", this.folder] }).outputSync();
      Deno.removeSync(this.folder, { recursive: true });
    }
  }
}

function bytesOf(content: string | Uint8Array) {
  return typeof content === "string" ? new TextEncoder().encode(content) : content;
}

function stdoutOfSuccess(command: string[], { code, stdout, stderr }) {
  assert.equal(code, 0, `${command.slice(-6).join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** Checks that a hook exited 0 in silence, and takes its reply apart. */
export function readReply({ code, stdout, stderr }) {
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  const reply = stdout === "" ? undefined : JSON.parse(stdout);
  const fields = reply?.hookSpecificOutput ?? reply ?? {};
  const refusal = fields.permissionDecisionReason ?? fields.reason;
  return { reply, refused: refusal !== undefined, text: refusal ?? fields.additionalContext ?? "" };
}

/** What stays on a terminal: without the progress that a slow run shows and wipes. */
export function finalScreen(output: string) {
  return output.replaceAll("\r\n", "\n").replace(/\r[^\r\n]*\r/g, "");
}

/** The first line of each item in a block. */
export function items(block: string) {
  return block.split("\n").filter((line) => line.startsWith("- ")).map((line) => line.slice(2));
}

export function numbered(count: number, name = "Rule") {
  return Array.from({ length: count }, (_, index) => `${name} ${index + 1}.`);
}

export function texts(stored: { text: string }[]) {
  return stored.map(({ text }) => text);
}

/** A test with a sandbox, in which each call of bee is a real process of the built script. */
export function test(name: string, body: (box: Sandbox) => Promise<void>, ignore = false) {
  Deno.test({
    name,
    ignore,
    async fn() {
      using box = await Sandbox.create();
      await body(box);
    },
  });
}

/** A test with a sandbox, in which bee runs in this process. `in_process.ts` says what that misses. */
test.inProcess = (name: string, body: (box: Sandbox) => Promise<void>, ignore = false) => {
  test(name, (box) => {
    box.inProcess = true;
    return body(box);
  }, ignore);
};

/** Options that make one call a real process in a `test.inProcess`. */
export const REAL_PROCESS = { inProcess: false };
/** Options that make one call run in this process in a `test`. */
export const IN_PROCESS = { inProcess: true };
