import { BeeError } from "../base/errors.ts";
import { firstUndecodableLine } from "../store/damage.ts";
import { decodeText } from "../store/document.ts";
import { stat } from "../store/files.ts";

const MIB = 1024 * 1024;

/** The text of a file to import, with plain line ends. Refuses what is not text of a sane size. */
export function readSource(path: string, name: string, maxMib = 1): string {
  const info = stat(path);
  if (!info) throw new BeeError("not_found", `There is no file ${name}. Check the path.`);
  if (!info.isFile) throw new BeeError("bad_input", `${name} is not a plain file. Give a file.`);
  if (info.size > maxMib * MIB) {
    throw new BeeError("limit", `${name} is over the import limit of ${maxMib} MiB. Split it.`);
  }
  const bytes = Deno.readFileSync(path);
  const binary = new BeeError("bad_input", `${name} is a binary file. Give a text file.`);
  let text: string;
  try {
    text = decodeText(bytes);
  } catch {
    if (bytes.includes(0)) throw binary;
    const where = `${name}:${firstUndecodableLine(bytes)}`;
    throw new BeeError("bad_input", `${where} is binary, or in an old encoding. Save it as UTF-8.`);
  }
  // Random bytes can pass for UTF-16, but not without NULs or private-use characters.
  if (text.includes("\0") || (bytes.includes(0) && /[\ue000-\uf8ff\uffff]/.test(text))) {
    throw binary;
  }
  // A final ^Z is how old Windows tools end a file.
  return text.replace(/\r+\n?/g, (ends) => ends.endsWith("\n") ? "\n" : "\n".repeat(ends.length))
    .replace(/^\ufeff+/, "").replace(new RegExp(`${String.fromCharCode(26)}$`), "");
}
