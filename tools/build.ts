// Writes dist/bee.js and the files beside it. dist/hook/ has the same hook without the commands,
// which starts faster. Arguments go to `deno bundle`, to say where `@std` comes from.
import { ensureDirSync } from "@std/fs/ensure-dir";
import { bundle, type Chunk, tooOld } from "./bundle.ts";
import { eager } from "./eager.ts";
import { join, type Plan, split } from "./join.ts";
import { licences } from "./licences.ts";
import { runUsualCalls, traced } from "./usual_calls.ts";
import { ENV_FILE } from "./v8_flags.ts";

const refusal = tooOld(Deno.version.deno);
if (refusal) {
  console.error(refusal);
  Deno.exit(1);
}

const chunks = bundle("cli.ts", Deno.args);

function chunkOf(file: string): Chunk {
  const { href } = new URL(`../${file}`, import.meta.url);
  const chunk = chunks.find(({ sources }) => sources.some((source) => source.href === href));
  if (!chunk) throw new Error(`${file} is not in the bundle.`);
  return chunk;
}

const { notice, texts } = licences(chunks);
const everyCall = ["hook/run.ts", "hook/respond.ts", "rules/markdown/cache.ts"]
  .map((file) => chunkOf(`lib/${file}`));
const plan: Plan = { entry: chunkOf("cli.ts"), hot: [...everyCall, chunkOf("lib/notes/rank.ts")] };
const usual = runUsualCalls(join(chunks, { ...plan, prepare: traced }));
plan.prepare = (code, name) => eager(code, (at) => usual.has(`${name} ${at}`));

ensureDirSync("dist/hook");
Deno.writeTextFileSync("dist/LICENSES.txt", `${texts}\n`);
replaceFile("dist/bee.js.env", ENV_FILE);
const hookFiles = split(chunks, plan, everyCall);
for (const [name, code] of hookFiles) writeScript(`dist/hook/${name}`, code);
for (const { name } of Deno.readDirSync("dist/hook")) {
  if (!hookFiles.has(name)) Deno.removeSync(`dist/hook/${name}`);
}
writeScript("dist/bee.js", join(chunks, plan));

function writeScript(file: string, code: string): void {
  // One character beyond ASCII would double the size of the whole source in memory.
  const ascii = `${notice}\n${code}`.replace(
    /[^ -~\n\t]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  replaceFile(file, ascii);
}

/** Replaces a file in one step, because an installed hook may be reading it. */
function replaceFile(file: string, text: string): void {
  Deno.writeTextFileSync(`${file}.${Deno.pid}`, text);
  Deno.renameSync(`${file}.${Deno.pid}`, file);
}
