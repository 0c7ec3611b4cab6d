import { parseArgs } from "@std/cli/parse-args";
import { BeeError } from "../base/errors.ts";
import type { Layer } from "../model/item.ts";
import { nearest } from "../base/nearest.ts";
import { stat } from "../store/files.ts";
import type { Command, Flag } from "./command.ts";

/** Every flag that a command takes. */
export function flagsOf(command: Command): Record<string, Flag> {
  return { ...command.flags, ...!command.raw && { json: { help: "print one JSON object" } } };
}

/** `parseArgs` would read `--no-gate=true` as `--gate=true`, so it is shown no dash in a name. */
function keyOf(name: string): string {
  return name.replaceAll("-", "_");
}

/** A command's checked arguments. */
export class Args {
  readonly operands: string[];
  readonly #flags: Record<string, unknown>;

  constructor(readonly command: Command, words: readonly string[]) {
    const flags = Object.entries(flagsOf(command));
    const names = (test: (flag: Flag) => unknown): string[] =>
      flags.filter(([, flag]) => test(flag)).map(([name]) => keyOf(name));
    const { _, ...parsed } = parseArgs(this.#disambiguate(words), {
      // Without `_`, an id such as 00123456 would become a number.
      string: ["_", ...names((flag) => flag.value)],
      boolean: names((flag) => !flag.value),
      collect: names((flag) => flag.repeats),
    });
    this.operands = _.map(String);
    this.#flags = parsed;
    this.#countOperands();
  }

  /** Whether a switch is on. */
  has(name: string): boolean {
    return this.#flags[keyOf(name)] === true;
  }

  /** A flag's value. */
  text(name: string): string | undefined {
    return this.#flags[keyOf(name)] as string | undefined;
  }

  /** The values of a flag that repeats. */
  list(name: string): string[] {
    return this.#flags[keyOf(name)] as string[];
  }

  /** A flag's value as a whole number. */
  integer(name: string, least = -Infinity): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^[+-]?\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    const range = least > -Infinity ? ` from ${least} up` : "";
    throw this.wrong(`--${name} takes a whole number${range}, not '${text}'.`);
  }

  /** The layer that `--global` or `--shared` names. */
  layer(): Layer | undefined {
    this.exclude("global", "shared");
    return this.has("global") ? "global" : this.has("shared") ? "shared" : undefined;
  }

  /** Refuses two switches that contradict each other. */
  exclude(one: string, other: string): void {
    if (this.has(one) && this.has(other)) {
      throw this.wrong(`Give --${one} or --${other}, not both.`);
    }
  }

  /** A usage error that points to the command's help. */
  wrong(message: string): BeeError {
    return new BeeError("usage", `${message}\nSee: bee ${this.command.name} --help`);
  }

  /**
   * Checks each flag and ties it to its value. `parseArgs` would take `--priority -1` for two flags,
   * and a text such as "--force is banned" for one.
   */
  #disambiguate(words: readonly string[]): string[] {
    const known = flagsOf(this.command);
    const flags = new Map<string, string[]>();
    const operands: string[] = [];
    let afterGlob = false;
    for (let at = 0; at < words.length; at++) {
      const word = words[at];
      if (word === "--") {
        return [...[...flags.values()].flat(), "--", ...operands, ...words.slice(at + 1)];
      }
      const [, name, inline] = /^--?([^\s=]+)(?:=(.*))?$/s.exec(word) ?? [];
      const isText = /^-(\d|[^-].*\s)/s.test(word);
      if (name === undefined || isText) {
        if (afterGlob && (operands.length > 0 || stat(word))) {
          throw this.wrong(`'${word}' follows --path: quote the glob, or the shell expands it.`);
        }
        operands.push(word);
        afterGlob = false;
        continue;
      }
      if (!word.startsWith("--") || !Object.hasOwn(known, name)) {
        const guess = nearest(name, [...Object.keys(known), "help"]);
        const instead = /^(global|shared)$/.test(name) && known.layer ? `layer ${name}` : guess;
        throw this.wrong(`Unknown flag ${word.split("=")[0]}. Did you mean --${instead}?`);
      }
      const flag = known[name];
      if (!flag.value && inline !== undefined) throw this.wrong(`--${name} takes no value.`);
      const value = flag.value ? inline ?? words[++at] : "true";
      if (value === undefined || (inline === undefined && /^--[\w-]*$/.test(value))) {
        throw this.wrong(`--${name} needs a value: --${name} ${flag.value}`);
      }
      if (flag.value && !flag.repeats && flags.has(name)) {
        throw this.wrong(`--${name} may be given only once.`);
      }
      flags.set(name, [...flag.repeats && flags.get(name) || [], `--${keyOf(name)}=${value}`]);
      afterGlob = flag.value === "GLOB";
    }
    return [...[...flags.values()].flat(), "--", ...operands];
  }

  #countOperands(): void {
    const [usage, least, most] = this.command.operands ?? ["", 0, 0];
    if (this.operands.length < least) throw this.wrong(`${this.command.name} needs ${usage}.`);
    if (this.operands.length <= most) return;
    const hint = usage === "<text>" ? " Put the whole text in quotes." : "";
    throw this.wrong(`Unexpected word '${this.operands[most]}'.${hint}`);
  }
}
