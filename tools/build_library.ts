// Writes dist/library: mod.ts as JavaScript with its types, since Deno runs no TypeScript from
// node_modules. Arguments go to Deno, to say where `@std` comes from.
import { ensureDirSync } from "@std/fs/ensure-dir";
import { dirname } from "@std/path/posix/dirname";
import { normalize } from "@std/path/posix/normalize";
import { bundle, deno } from "./bundle.ts";
import { licences } from "./licences.ts";

const OUT = "dist/library";
const IMPORT = /(?<=^(?:import|export) .*from "|import\(")[^"]+/gm;

function write(file: string, text: string): void {
  ensureDirSync(dirname(`${OUT}/${file}`));
  Deno.writeTextFileSync(`${OUT}/${file}`, text);
}

function writeCode(): void {
  const chunks = bundle("mod.ts", Deno.args);
  for (const chunk of chunks) {
    // Bundled code takes its own file for the script that hooks run.
    const code = chunk.code.replaceAll("import.meta.url", 'new URL("../bee.js",$&).href');
    write(chunk.name, `${licences([chunk]).notice}\n${code}`);
  }
}

/** Only the declarations that mod.ts leads to, which must need no other package. */
function writeTypes(emitted: string): void {
  deno(["transpile", "--quiet", "--declaration", `--outdir=${emitted}`, ...Deno.args, "mod.ts"]);
  const files = new Set(["mod.ts"]);
  for (const file of files) {
    const name = file.replace(/\.ts$/, ".d.ts");
    const text = Deno.readTextFileSync(`${emitted}/${name}`).replace(
      /^\/\/\/ <amd-module.*\n/m,
      "",
    );
    write(
      name,
      text.replace(IMPORT, (target) => {
        if (target[0] !== ".") throw new Error(`The types of ${file} need ${target}.`);
        files.add(normalize(`${dirname(file)}/${target}`));
        return target.replace(/\.ts$/, ".js");
      }),
    );
  }
}

ensureDirSync(OUT);
Deno.removeSync(OUT, { recursive: true });
writeCode();
const emitted = Deno.makeTempDirSync({ prefix: "bee-types-" });
try {
  writeTypes(emitted);
} finally {
  Deno.removeSync(emitted, { recursive: true });
}
