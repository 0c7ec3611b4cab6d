/** A word without its quotes, or an operator. */
export interface ShellToken {
  text: string;
  operator: boolean;
  /** The word holds a variable or a substitution, so only the shell knows its value. */
  dynamic: boolean;
  quoted: boolean;
}

type HereDocument = [operator: string, delimiter: string];

const OPERATOR = /\d{0,2}(?:<<<|<<-|<<|<>|<&|>>|>&|>\||<|>)|&>>?|&&|\|\||\|&|[;&|()\n]/y;
const PLAIN = /[^ \t\r\n;&|()<>'"\\$`]+/y;
const QUOTED_PLAIN = /[^"\\$`]+/y;

/**
 * Cuts a POSIX shell command into tokens in one pass. Comments, here-documents, substitutions and
 * arithmetic are passed over, since text in them is not a plain command.
 */
export function* shellTokens(source: string): Generator<ShellToken> {
  let hereDocuments: HereDocument[] = [];
  let hereOperator: string | undefined;
  for (let at = 0; at < source.length;) {
    const char = source[at];
    const operator = matchAt(OPERATOR, source, at);
    if (char === " " || char === "\t" || char === "\r") at++;
    else if (source.startsWith("\\\n", at)) at += 2;
    else if (char === "#") at = indexOrEnd(source, "\n", at);
    else if (source.startsWith("((", at)) at = groupEnd(source, at);
    else if (operator) {
      at += operator.length;
      const text = operator.replace(/^\d+/, "");
      hereOperator = text === "<<" || text === "<<-" ? text : undefined;
      yield { text, operator: true, dynamic: false, quoted: false };
      if (text !== "\n") continue;
      for (const document of hereDocuments) at = hereDocumentEnd(source, at, document);
      hereDocuments = [];
    } else {
      const word: ShellToken = { text: "", operator: false, dynamic: false, quoted: false };
      at = readWord(source, at, word);
      if (hereOperator) hereDocuments.push([hereOperator, word.text]);
      hereOperator = undefined;
      yield word;
    }
  }
}

function readWord(source: string, at: number, word: ShellToken): number {
  let inQuotes = false;
  while (at < source.length) {
    const char = source[at];
    const plain = matchAt(inQuotes ? QUOTED_PLAIN : PLAIN, source, at);
    if (plain) {
      word.text += plain;
      at += plain.length;
    } else if (char === '"') {
      inQuotes = !inQuotes;
      word.quoted = true;
      at++;
    } else if (char === "'") {
      const end = indexOrEnd(source, "'", at + 1);
      word.text += source.slice(at + 1, end);
      word.quoted = true;
      at = end + 1;
    } else if (char === "\\") {
      const next = source[at + 1] ?? "";
      if (inQuotes && !'"\\$`\n'.includes(next)) word.text += char;
      if (next !== "\n") word.text += next;
      at += 2;
    } else if (char === "$" || char === "`") {
      word.dynamic = true;
      at = expansionEnd(source, at, inQuotes);
    } else break;
  }
  return at;
}

function expansionEnd(source: string, at: number, inQuotes: boolean): number {
  if (source[at] === "`") return quoteEnd(source, at);
  if (source[at + 1] === "(") return groupEnd(source, at + 1);
  if (source[at + 1] === "{") return indexOrEnd(source, "}", at) + 1;
  return source[at + 1] === "'" && !inQuotes ? quoteEnd(source, at + 1) : at + 1;
}

/** The place after the quote that closes the one at `start`, where a backslash escapes. */
function quoteEnd(source: string, start: number): number {
  let at = start + 1;
  while (at < source.length && source[at] !== source[start]) at += source[at] === "\\" ? 2 : 1;
  return at + 1;
}

const HERE_DOCUMENT = /(<<-?)[ \t]{0,9}['"\\]?([A-Za-z_]\w*)['"]?/y;

/** The place after the `)` that closes the `(` at `start`. */
function groupEnd(source: string, start: number): number {
  let at = start + 1;
  let document: HereDocument | undefined;
  for (let depth = 1; depth > 0 && at < source.length;) {
    const char = source[at];
    if (char === "'") at = indexOrEnd(source, "'", at + 1) + 1;
    else if (char === '"') at = quoteEnd(source, at);
    else if (char === "\n" && document) {
      // `git commit -m "$(cat <<EOF …)"` holds prose, with stray quotes and brackets.
      at = hereDocumentEnd(source, at + 1, document);
      document = undefined;
    } else {
      HERE_DOCUMENT.lastIndex = at;
      if (char === "<") document = HERE_DOCUMENT.exec(source)?.slice(1) as HereDocument ?? document;
      depth += char === "(" ? 1 : char === ")" ? -1 : 0;
      at += char === "\\" ? 2 : 1;
    }
  }
  return at;
}

function hereDocumentEnd(source: string, at: number, [operator, delimiter]: HereDocument): number {
  while (at < source.length) {
    const end = indexOrEnd(source, "\n", at);
    const line = source.slice(at, end);
    at = end + 1;
    if (line.replace(operator === "<<-" ? /^\t+|\r$/g : /\r$/, "") === delimiter) break;
  }
  return at;
}

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0];
}

function indexOrEnd(source: string, text: string, from: number): number {
  const index = source.indexOf(text, from);
  return index < 0 ? source.length : index;
}
