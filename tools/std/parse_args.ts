import minimist from "minimist";

interface Options {
  string: string[];
  boolean: string[];
  collect: string[];
  unknown(word: string): unknown;
}

/** minimist gives `no-…` and `constructor` meanings of its own, so it sees each name behind a `+`. */
const hide = (name: string): string => name === "_" ? name : `+${name}`;

/** The part of `@std/cli/parse-args` that bee uses. Every string flag must be collected. */
export function parseArgs(args: readonly string[], options: Options): Record<string, unknown> {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const parsed: Record<string, unknown> = minimist(
    args.map((word, at) => at < end ? word.replace(/^--/, "--+") : word),
    {
      string: options.string.map(hide),
      boolean: options.boolean.map(hide),
      unknown: (word: string) => options.unknown(word.replace(/^--\+/, "--")),
    },
  );
  return Object.fromEntries([
    ["_", parsed._],
    ...options.boolean.map((name) => [name, parsed[hide(name)]]),
    ...options.collect.map((name) => [name, [parsed[hide(name)] ?? []].flat()]),
  ]);
}
