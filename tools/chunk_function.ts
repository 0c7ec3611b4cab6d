// Turns one ES module of a split bundle into the text of a function.
import { type Literal, type Node, parse } from "acorn";
import { simple } from "acorn-walk";
import type { Chunk } from "./bundle.ts";

/** A chunk as a function that runs it and gives its exports. */
export interface ChunkFunction {
  /** The chunks that it imports statically, by index. */
  imports: number[];
  /** Those that it imports with `import()`. */
  onDemand: number[];
  /** The function's source. With `prepare`, that rewrites its body, and V8 compiles it ahead. */
  text(prepare?: (code: string) => string): string;
}

/** Minified code has no name this long, so nothing in a chunk hides it. */
const LOADER = "chunkLoader";

/**
 * The function takes a loader with `run(index)`, `open(index)` and `meta`. An export is copied once
 * its chunk has run, so a variable that is assigned later must not be exported.
 */
export function chunkFunction({ name, code }: Chunk, chunks: readonly Chunk[]): ChunkFunction {
  const imports: number[] = [];
  const onDemand: number[] = [];
  const exports: string[] = [];
  const head: string[] = [];
  const edits: [node: Node, text: string][] = [];
  const textOf = ({ start, end }: Node): string => code.slice(start, end);
  const refuse = (node: Node): never => {
    throw new Error(`${name} cannot be joined: ${textOf(node).slice(0, 80)}`);
  };
  const indexOf = (source: Node): number => {
    const index = chunks.findIndex((chunk) => `./${chunk.name}` === (source as Literal).value);
    return index < 0 ? refuse(source) : index;
  };
  simple(parse(code, { ecmaVersion: "latest", sourceType: "module" }), {
    ImportDeclaration(node) {
      const names = node.specifiers.map((one) =>
        one.type === "ImportSpecifier" ? `${textOf(one.imported)}:${one.local.name}` : refuse(node)
      );
      imports.push(indexOf(node.source));
      head.push(`var{${names}}=${LOADER}.run(${imports.at(-1)});`);
      edits.push([node, ";"]);
    },
    ImportExpression(node) {
      onDemand.push(indexOf(node.source));
      edits.push([node, `${LOADER}.open(${onDemand.at(-1)})`]);
    },
    MetaProperty(node) {
      if (node.meta.name === "import") edits.push([node, `${LOADER}.meta`]);
    },
    ExportNamedDeclaration(node) {
      if (node.declaration || node.source) refuse(node);
      exports.push(...node.specifiers.map((one) => `${textOf(one.exported)}:${textOf(one.local)}`));
      edits.push([node, ";"]);
    },
    // What the bundler makes of a CommonJS package that is imported on demand.
    ExportDefaultDeclaration(node) {
      exports.push(`default:${textOf(node.declaration)}`);
      edits.push([node, ";"]);
    },
    ExportAllDeclaration: refuse,
  });
  const body = head.join("") + edits.sort(([a], [b]) => b.start - a.start).reduce(
    (text, [{ start, end }, replacement]) => text.slice(0, start) + replacement + text.slice(end),
    code,
  );
  // Without a prototype, V8 makes no hidden class for each export.
  const around = (inner: string): string =>
    `function(${LOADER}){"use strict";${inner}\nreturn{__proto__:null,${exports}}}`;
  return {
    imports,
    onDemand,
    text: (prepare) => prepare ? `(${around(prepare(body))})` : around(body),
  };
}
