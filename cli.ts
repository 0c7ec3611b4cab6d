// The `bee` command. Each half is imported on demand, so that the hook never loads the other.
// There is no top-level `await`, because the build puts this module inside a function.
const [first, second, ...rest] = Deno.args;

if (first === "hook" && second === "run" && !rest.includes("--help") && !rest.includes("-h")) {
  import("./lib/hook/run.ts").then(({ runHook }) => runHook(rest)).then(exitEarly);
} else {
  import("./lib/cli/main.ts").then(({ main }) => main(Deno.args)).then(Deno.exit);
}

/**
 * Spares the agent the wait for V8 to take its heap apart. Deno saves a new code cache only when its
 * event loop turns, so some I/O must come first.
 */
function exitEarly(): Promise<unknown> {
  return Deno.realPath("/").finally(() => Deno.exit(0));
}
