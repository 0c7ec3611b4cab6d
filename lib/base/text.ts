// Control characters, and the marks that reorder text on a screen.
// deno-lint-ignore no-control-regex
const UNSAFE = /[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** The text on one line, with control characters spelled out, except those in `keep`. */
export function escapeControls(text: string, keep = ""): string {
  return text.toWellFormed().replace(UNSAFE, (char) => {
    if (keep.includes(char)) return char;
    const code = char.charCodeAt(0).toString(16);
    return NAMED[char] ?? (code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`);
  });
}

/** Whether text is all printable ASCII, for which Unicode's costly rules can be skipped. */
export function isAscii(text: string): boolean {
  return !/[^ -~]/.test(text);
}

/** The lines of stored text, each safe to show. */
export function safeLines(text: string): string[] {
  return escapeControls(text.replaceAll("\r\n", "\n"), "\n\t").split("\n");
}

/** JSON in which no character can act on a terminal. */
export function safeJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    UNSAFE,
    (char) => char === "\n" ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A whole number with thousands separators. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** A count with its noun: `1 rule`, `2 rules`. */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The first `most` entries, then how many more there are. */
export function listed(entries: readonly string[], most: number): string {
  const rest = entries.length - most;
  return entries.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** One word of a POSIX shell command, quoted only if it has to be. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The number of the line that holds `offset`, counted from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
