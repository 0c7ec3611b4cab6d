// The hook on its own: `deno run hook.ts [--agent NAME]`. It always exits 0.
import { runHook } from "./lib/hook/run.ts";

await runHook(Deno.args);
