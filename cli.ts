// The `bee` command. Each half is imported on demand, so that the hook never loads the other.
const [first, second, ...rest] = Deno.args;

if (first === "hook" && second === "run" && !rest.includes("--help") && !rest.includes("-h")) {
  const { runHook } = await import("./lib/delivery/run.ts");
  await runHook(rest);
} else {
  const { main } = await import("./lib/cli/main.ts");
  Deno.exit(await main(Deno.args));
}
