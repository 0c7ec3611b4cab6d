// What `echo` and `printf` print. Of a word with variables, only the literal parts are known.
import { unescape } from "./posix_word.ts";
import { knownText, literalText, type Word } from "./syntax.ts";

/** `printf` repeats its format until the arguments run out, so a short line can print a lot. */
const MAX_REPEATED = 1024 * 1024;
const MAX_CONVERSIONS = 10_000;
const CONVERSION = /(%%|%[-+ #0]{0,5}(?:\d{1,9}|\*)?(?:\.(?:\d{0,9}|\*))?[a-zA-Z])/;

/** What `echo` prints. */
export function echoOutput(words: Word[]): string | undefined {
  const first = words.findIndex(({ text }) => !/^-[neE]+$/.test(text));
  const texts = words.map(literalText);
  const flags = texts.splice(0, first < 0 ? texts.length : first).join("");
  const text = texts.join(" ");
  const output = (flags.includes("e") ? unescape(text) : text) + (flags.includes("n") ? "" : "\n");
  return knownText(output, words);
}

/** What `printf` prints, without padding, and with numbers as they were written. */
export function printfOutput(words: Word[], exceeded: Set<string>): string | undefined {
  const [format, ...args] = words[0]?.text === "--" ? words.slice(1) : words;
  if (!format || format.text.startsWith("-v")) return undefined;
  // The text between conversions, with each `%%` joined in.
  const texts = [""];
  const conversions: string[] = [];
  literalText(format).split(CONVERSION, 2 * MAX_CONVERSIONS + 1).forEach((piece, at) => {
    if (at % 2 === 0) texts[conversions.length] += unescape(piece);
    else if (piece === "%%") texts[conversions.length] += "%";
    else texts[conversions.push(piece)] = "";
  });
  let output = "";
  let next = 0;
  do {
    output += texts[0];
    conversions.forEach((conversion, at) => {
      // Each `*` takes an argument for a width.
      next += conversion.split("*").length;
      const value = args[next - 1] ? literalText(args[next - 1]) : "";
      output += (conversion.endsWith("b") ? unescape(value) : value) + texts[at + 1];
    });
  } while (next > 0 && next < args.length && output.length < MAX_REPEATED);
  if (conversions.length >= MAX_CONVERSIONS || (next > 0 && next < args.length)) {
    exceeded.add("conversions in printf");
  }
  return knownText(output, words);
}
