// Inserts lines into a file's bytes, keeping the file's encoding and line endings.
import { lineEndOffsets } from "../../rules/markdown/read_source.ts";
import { decodeText, encodingOf } from "../../util/text.ts";

/** A new line, and the number of the line that it follows. */
export interface NewLine {
  after: number;
  text: string;
}

/** The file's bytes with the lines inserted. All existing bytes are kept. */
export function insertLines(bytes: Uint8Array, lines: readonly NewLine[]): Uint8Array {
  const ends = lineEndOffsets(bytes);
  const lineEnds = (decodeText(bytes, { fatal: false }).match(/\r+\n?|\n/g) ?? [])
    .flatMap((run) => run.endsWith("\n") ? [run] : [...run]);
  const parts: Uint8Array[] = [];
  let copied = 0;
  for (const { after, text } of lines.toSorted((a, b) => a.after - b.after)) {
    // The new line goes before the old line end, so a last line without one still has none.
    const lineEnd = lineEnds[after - 1] ?? lineEnds.at(-1) ?? "\n";
    parts.push(bytes.subarray(copied, ends[after - 1]), encode(lineEnd + text, encodingOf(bytes)));
    copied = ends[after - 1];
  }
  parts.push(bytes.subarray(copied));
  const joined = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((at, part) => (joined.set(part, at), at + part.length), 0);
  return joined;
}

function encode(text: string, encoding: ReturnType<typeof encodingOf>): Uint8Array {
  if (encoding === "utf-8") return new TextEncoder().encode(text);
  const view = new DataView(new ArrayBuffer(text.length * 2));
  for (let at = 0; at < text.length; at++) {
    view.setUint16(at * 2, text.charCodeAt(at), encoding === "utf-16le");
  }
  return new Uint8Array(view.buffer);
}
