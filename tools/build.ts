// Writes dist/bee.js. Arguments go to `deno bundle`, to say where `@std` comes from.
//
// The hook is bundled a second time on its own, so that it sets up nothing of the other commands.
import { eager } from "./eager.ts";

const NOTICE = `/*! bee, MIT licence. Bundled packages, each under its own licence: @std, globrex,
fastest-levenshtein, get-east-asian-width, jsonc-parser, marked, minimist, path-browserify, porter2,
strip-json-comments (MIT); @orama/stemmers (Apache-2.0). */`;

function bundle(entry: string): string {
  const { success, code, stdout } = new Deno.Command(Deno.execPath(), {
    args: ["bundle", "--quiet", "--platform=browser", "--minify", ...Deno.args, entry],
    stderr: "inherit",
  }).outputSync();
  if (!success) Deno.exit(code);
  // globrex reads `process.platform` as it loads. Touching `process` makes Deno load its whole Node
  // layer, which nearly doubles the hook's time. bee gives globrex only forward-slash paths.
  return new TextDecoder().decode(stdout).replaceAll(/(?<![.\w])process\.platform/g, '"linux"');
}

// Neither half starts from the top level: with that on the stack, the first exception, even a missing
// file, makes V8 parse the whole script again to find its line.
const script = `${NOTICE}
const hook = (function () {
${eager(bundle("tools/hook_entry.ts"))}
});
function cli() {
${bundle("cli.ts")}
}
const [first, second, ...rest] = Deno.args;
const isHook = first === "hook" && second === "run" && !rest.includes("--help") && !rest.includes("-h");
Promise.resolve().then(isHook ? hook : cli);
`;

// One character beyond ASCII would double the size of the whole source in memory.
const ascii = script.replace(
  /[^ -~\n\t]/g,
  (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
);

Deno.mkdirSync("dist", { recursive: true });
// Installed hooks may be running this very file, so it is replaced in one step.
Deno.writeTextFileSync(`dist/bee.js.${Deno.pid}`, ascii);
Deno.renameSync(`dist/bee.js.${Deno.pid}`, "dist/bee.js");
