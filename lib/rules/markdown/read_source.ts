// Turns a rule file's bytes into text.
import { basename } from "@std/path/posix/basename";
import { BeeError, LineError } from "../../util/errors.ts";
import {
  decodeText,
  encodingOf,
  firstUndecodableLine,
  lineAt,
  withoutBom,
} from "../../util/text.ts";
import { fenced } from "./blocks.ts";
import { readBytes } from "./inputs.ts";

const PROSE = /(^|\/)\.?[^./]+$|\.(md|mdc|mdx|markdown|txt)$/i;
const LINE_ENDS = /\r+\n?|\n/g;
/** The ^Z with which old Windows tools end a file. */
const END_OF_FILE = "\x1a";

/**
 * The text of a file to import, with `\n` line ends. An import keeps a copy, so bytes that cannot be
 * decoded are an error.
 */
export function readSource(path: string, name: string, maxMib = 1): string {
  return decodeSource(readBytes(path, name, maxMib), name);
}

/** Like `readSource`, for bytes that have already been read. */
export function decodeSource(bytes: Uint8Array, name: string): string {
  try {
    return sourceText(bytes, name, { fatal: true });
  } catch (error) {
    if (error instanceof BeeError) throw error;
    const cause = "is not valid UTF-8. If it is text, save it as UTF-8.";
    throw new LineError("bad_input", name, firstUndecodableLine(bytes), cause);
  }
}

/**
 * Like `readSource`, for the target of an `@file`. A file that is not prose becomes a code block.
 */
export function readIncluded(path: string, name: string): string {
  const text = readSource(path, name);
  return PROSE.test(path) ? text : `# ${basename(path)}\n${fenced(text.trimEnd())}`;
}

/**
 * A file's text with `\n` line ends. As in the agents, a byte that cannot be decoded becomes U+FFFD,
 * unless `fatal` is set. Throws for a binary file.
 */
export function sourceText(bytes: Uint8Array, name: string, { fatal } = { fatal: false }): string {
  const text = decodeText(bytes, { fatal });
  if (text.includes("\0")) {
    const cause = `is a binary file: line ${lineAt(text, text.indexOf("\0"))} has a NUL byte`;
    throw new BeeError("bad_input", `${name} ${cause}. Save it as UTF-8 text.`);
  }
  // Decoding drops one byte order mark, but some tools add a second.
  return withoutBom(text.endsWith(END_OF_FILE) ? text.slice(0, -1) : text)
    .replace(LINE_ENDS, (ends) => "\n".repeat(countLineBreaks(ends)));
}

/** For each line of `sourceText`, the byte offset at which its line end starts. */
export function lineEndOffsets(bytes: Uint8Array): number[] {
  const encoding = encodingOf(bytes);
  const [label, width] = encoding === "utf-8" ? ["latin1", 1] : [encoding, 2];
  // Each character of this text stands for `width` bytes, even where the file is not valid UTF-8.
  const units = new TextDecoder(label, { ignoreBOM: true }).decode(bytes);
  const ends: number[] = [];
  for (const { 0: end, index } of units.matchAll(LINE_ENDS)) {
    for (let line = 0; line < countLineBreaks(end); line++) ends.push((index + line) * width);
  }
  return [...ends, bytes.length];
}

function countLineBreaks(ends: string): number {
  return ends.endsWith("\n") ? 1 : ends.length;
}
