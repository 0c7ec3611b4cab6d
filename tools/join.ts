// Joins the chunks of a split bundle into scripts, in which each runs on first use.
import { hash } from "../lib/util/hash.ts";
import type { Chunk } from "./bundle.ts";
import { type ChunkFunction, chunkFunction } from "./chunk_function.ts";
import { eager } from "./eager.ts";

/** Which chunks V8 compiles ahead. It compiles any other chunk on first use. */
export interface Plan {
  entry: Chunk;
  /** Compiled ahead, with all that they import statically. Every run pays for that, used or not. */
  hot: readonly Chunk[];
  /** Rewrites a hot chunk's code. By default, all its functions are marked to be compiled ahead. */
  prepare?(code: string, name: string): string;
}

// Nothing runs from the top level: with that on the stack, the first exception, even a missing file,
// makes V8 parse the whole script again to find its line.
const LOADER = `const exported = [];
const loader = {
  meta: { get url() { return import.meta.url; }, get main() { return import.meta.main; }, build },
  run: (index) => exported[index] ??= chunks[index](loader),
  open: (index) => Promise.resolve().then(() => loader.run(index)),
};`;

// Deno would read the whole folder at start-up for an import such as `"./" + name`.
const OPEN_PART = `loader.open = async function (index) {
  const part = await (parts[index] && import(new URL(parts[index], import.meta.url).href));
  part?.default.forEach((chunk, at) => chunks[at] ||= chunk);
  return loader.run(index);
};`;

/** One script that does what the entry module does. */
export function join(chunks: readonly Chunk[], plan: Plan): string {
  const functions = chunks.map((chunk) => chunkFunction(chunk, chunks));
  return script(chunks, plan, functionTexts(chunks, functions, plan));
}

/**
 * The hook alone, as files by name, in the order to write them. `bee.js` has the chunks of `usual`.
 * Each other chunk that they import on demand gets a file, which is loaded on first use.
 */
export function split(
  chunks: readonly Chunk[],
  plan: Plan,
  usual: readonly Chunk[],
): Map<string, string> {
  const functions = chunks.map((chunk) => chunkFunction(chunk, chunks));
  const texts = functionTexts(chunks, functions, plan);
  const entry = chunks.indexOf(plan.entry);
  const main = withImports(functions, [entry, ...usual.map((chunk) => chunks.indexOf(chunk))]);
  // What `import()` names may only re-export other chunks.
  functions.forEach(({ imports }, index) => {
    if (chunks[index].sources.length === 0 && imports.every((at) => main.has(at))) main.add(index);
  });
  const files = new Map<string, string>();
  const parts: Record<number, string> = {};
  // The entry's other import is the command line.
  const reached = new Set([...main].filter((index) => index !== entry));
  for (const index of reached) {
    for (const part of functions[index].onDemand.filter((at) => !main.has(at) && !parts[at])) {
      const own = withImports(functions, [part]);
      own.forEach((at) => reached.add(at));
      const list = texts.map((text, at) => own.has(at) && !main.has(at) ? text : "0");
      const code = `export default [\n${list.join(",\n")}\n];\n`;
      // With a hash for a name, a running hook never gets a part of another build.
      files.set(parts[part] = `${hash(code)}.js`, code);
    }
  }
  const list = texts.map((text, at) => main.has(at) ? text : "0");
  const openParts = `const parts = ${JSON.stringify(parts)};\n${eager(OPEN_PART)}\n`;
  return files.set("bee.js", script(chunks, plan, list, openParts));
}

/** The indexes of some chunks, and of all that they import statically. */
function withImports(functions: readonly ChunkFunction[], some: readonly number[]): Set<number> {
  const found = new Set(some);
  for (const index of found) functions[index].imports.forEach((other) => found.add(other));
  return found;
}

function functionTexts(
  chunks: readonly Chunk[],
  functions: readonly ChunkFunction[],
  { entry, hot, prepare = (code) => eager(code) }: Plan,
): string[] {
  const ahead = withImports(functions, [entry, ...hot].map((chunk) => chunks.indexOf(chunk)));
  return functions.map(({ text }, index) => {
    const { name, sources } = chunks[index];
    // What `import()` names is often a chunk without sources, which only re-exports another.
    return ahead.has(index) || sources.length === 0 ? text((code) => prepare(code, name)) : text();
  });
}

function script(chunks: readonly Chunk[], { entry }: Plan, texts: string[], more = ""): string {
  return `// Each chunk is a function that runs it and returns its exports.
const chunks = [
${texts.join(",\n")}
];
const build = "${hash(chunks.map(({ code }) => code).join())}";
${eager(LOADER)}
${more}loader.open(${chunks.indexOf(entry)});
`;
}
