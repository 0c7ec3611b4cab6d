/** The flags of `hook run`. */
export interface HookOptions {
  agent?: string;
  /** The bee folder where `$BEE_HOME` is not set: the one that `hook install` was run with. */
  home?: string;
  /** The line is a project-level one. */
  project: boolean;
  /** Some word was not understood. */
  unknown: boolean;
}

/** Reads the flags by hand: the hook refuses nothing, and loads no argument parser. */
export function readOptions(args: readonly string[]): HookOptions {
  const options: HookOptions = { project: false, unknown: false };
  for (let i = 0; i < args.length; i++) {
    const [flag, ...inline] = args[i].split("=");
    if (flag === "--agent" || flag === "--home") {
      options[flag === "--agent" ? "agent" : "home"] = inline.join("=") || args[++i];
    } else if (flag === "--project") options.project = true;
    else options.unknown = true;
  }
  return options;
}
