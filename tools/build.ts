// Writes dist/bee.js. Arguments go to `deno bundle`, to say where `@std` comes from.

const NOTICE = `/*! bee, MIT licence. Bundled packages, each under its own licence: @std, globrex,
fastest-levenshtein, get-east-asian-width, jsonc-parser, marked, minimist, path-browserify, porter2,
strip-json-comments (MIT); @orama/stemmers (Apache-2.0). */
`;

const bundle = new Deno.Command(Deno.execPath(), {
  args: ["bundle", "--quiet", "--platform=browser", "--minify", ...Deno.args, "cli.ts"],
  stderr: "inherit",
}).outputSync();
if (!bundle.success) Deno.exit(bundle.code);

// globrex reads `process.platform` as it loads. Touching `process` makes Deno load its whole Node
// layer, which nearly doubles the hook's time. bee gives globrex only forward-slash paths.
const script = new TextDecoder().decode(bundle.stdout).replaceAll(
  /(?<![.\w])process\.platform/g,
  '"linux"',
);

Deno.mkdirSync("dist", { recursive: true });
// Installed hooks may be running this very file, so it is replaced in one step.
Deno.writeTextFileSync(`dist/bee.js.${Deno.pid}`, NOTICE + script);
Deno.renameSync(`dist/bee.js.${Deno.pid}`, "dist/bee.js");
