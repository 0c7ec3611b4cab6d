import minimist from "minimist";

interface Parsed {
  _: (string | number)[];
  [flag: string]: unknown;
}

interface Options {
  string: string[];
  boolean: string[];
  collect: string[];
}

/** The part of `@std/cli/parse-args` that bee uses. */
export function parseArgs(
  args: readonly string[],
  options: Options,
): Parsed {
  const parsed: Parsed = minimist([...args], options);
  for (const name of options.string) {
    if (name === "_") continue;
    const values = [parsed[name] ?? []].flat();
    if (options.collect.includes(name)) parsed[name] = values;
    else if (values.length > 0) parsed[name] = values.at(-1);
  }
  return parsed;
}
