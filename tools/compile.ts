// Compiles dist/bee.js into an executable: dist/bee, or the path given as the one argument.
//
// `deno compile` downloads its base binary. Where it cannot, BEE_COMPILE_DENO names a Deno 1.41.0,
// the last release that can serve as its own base.

const offlineDeno = Deno.env.get("BEE_COMPILE_DENO");
const { code } = new Deno.Command(offlineDeno ?? Deno.execPath(), {
  args: [
    "compile",
    ...(offlineDeno ? ["--unstable-fs"] : []),
    ..."--no-config --no-lock --no-check --no-prompt".split(" "),
    ..."--allow-read --allow-write --allow-env --allow-run".split(" "),
    `--output=${Deno.args[0] ?? "dist/bee"}`,
    "dist/bee.js",
  ],
  env: { DENO_NO_PACKAGE_JSON: "1", ...(offlineDeno ? { DENORT_BIN: offlineDeno } : {}) },
  stdout: "inherit",
  stderr: "inherit",
}).outputSync();
Deno.exit(code);
