// bee's access to its own process. Tests replace it with a sandbox, which lets them
// run a command or a hook call without starting a process.

/** The environment, the current folder, the standard streams, and the way to start a program. */
export interface Host {
  env: Pick<Deno.Env, "get" | "toObject">;
  cwd(): string;
  stdin: Pick<typeof Deno.stdin, "readSync" | "isTerminal">;
  stdout: Pick<typeof Deno.stdout, "writeSync" | "isTerminal">;
  stderr: Pick<typeof Deno.stderr, "writeSync">;
  Command: typeof Deno.Command;
  /** When the run began, in ms since 1970. Defaults to the start of the process. */
  startedAt?: number;
}

let current: Host = Deno;

/** The real process, except during `withHost`. */
export function host(): Host {
  return current;
}

/** Runs `work` with another host. A thread has one host at a time, so calls must not overlap. */
export async function withHost<T>(other: Host, work: () => Promise<T>): Promise<T> {
  if (current !== Deno) throw new Error("Another host is still in use.");
  current = other;
  try {
    return await work();
  } finally {
    current = Deno;
  }
}
