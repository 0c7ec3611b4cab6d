// A scratch repository and home for the demo and the benchmark. Nothing of the user's is read.

const DENO_FLAGS =
  "run --quiet --no-config --no-lock --allow-read --allow-write --allow-env --allow-run";

/** A temporary home and repository, deleted at the end of a `using` block. */
export class Scratch implements Disposable {
  readonly folder: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "bee-" }));
  readonly repo: string = `${this.folder}/shop`;
  readonly env: Record<string, string> = {
    PATH: Deno.env.get("PATH") ?? "",
    HOME: this.folder,
    BEE_HOME: `${this.folder}/.bee`,
    DENO_NO_UPDATE_CHECK: "1",
  };

  /** How Deno runs the single-file build as a command. */
  readonly beeArgs: string[];

  constructor(script: string = new URL("../dist/bee.js", import.meta.url).href) {
    this.beeArgs = [...DENO_FLAGS.split(" "), script];
    Deno.mkdirSync(`${this.repo}/src`, { recursive: true });
    Deno.writeTextFileSync(`${this.repo}/src/cart.ts`, "export {};\n");
    this.run("git", ["init", "--quiet"]);
    this.run("git", ["config", "user.name", "demo"]);
    this.run("git", ["config", "user.email", "demo@example.com"]);
    this.run("git", ["remote", "add", "origin", "git@example.com:acme/shop.git"]);
  }

  /** Runs a program in the repository, and gives what it printed. Throws if it fails. */
  run(program: string, args: string[], stdout: "piped" | "inherit" = "piped"): string {
    const options = { args, cwd: this.repo, env: this.env, clearEnv: true, stdout };
    const output = new Deno.Command(program, { ...options, stderr: "inherit" }).outputSync();
    if (!output.success) throw new Error(`${program} ${args.join(" ")} exited ${output.code}`);
    return stdout === "piped" ? new TextDecoder().decode(output.stdout) : "";
  }

  /** Runs a bee command. */
  bee(...args: string[]): string {
    return this.run(Deno.execPath(), [...this.beeArgs, ...args]);
  }

  /** Installs the hook for Claude Code in the scratch home, and gives its line. */
  installHook(): string {
    return JSON.parse(this.bee("hook", "install", "--agent", "claude", "--json")).agents[0].command;
  }

  /** The `sh` arguments that feed a payload to a line. */
  feed(line: string, payload: object, name = "payload"): string[] {
    const file = `${this.folder}/${name}.json`;
    Deno.writeTextFileSync(file, JSON.stringify({ session_id: "one", cwd: this.repo, ...payload }));
    return ["-c", `exec <"$0"; ${line}`, file];
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.folder, { recursive: true });
  }
}
