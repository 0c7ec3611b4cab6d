// The hook's half of dist/bee.js, which is started with `hook run` before its flags.
import { runHook } from "../lib/hook/run.ts";

// Not a direct call, which would leave the whole bundle on the stack: see build.ts.
Promise.resolve(Deno.args.slice(2)).then(runHook);
