// Recognises a turn that ends with a question to the user.

/** A question is looked for in this many characters at the end of the model's last message. */
export const LAST_WORDS = 2000;

/**
 * A question mark at the end of a sentence, optionally followed by closing Markdown or a bracket. A
 * mark inside a word or a URL does not count.
 */
const QUESTION_END = /(?<!\s)\?[*_`"'”»)]*(?=\s|$)|\s\?$|[？؟][*_`"'”»)）]*/gm;
const OPTION = /^(\s+\S|[-*+•|]\s|\**(\(?(\d+|[A-Za-z])[.)]|Option \w+[:.) ]))/;
const ASKS_FOR_ANSWER = /\b(let me know|tell me|you|your|reply|say)\b/i;

/**
 * Whether a message ends in a question. A list of options, a request for an answer and one other
 * sentence may follow it.
 */
export function endsWithQuestion(message: string): boolean {
  const prose = message.split(/^\s*```.*$/m).filter((_, part) => part % 2 === 0).join("")
    .trimEnd().slice(-LAST_WORDS)
    // Neither code nor a heading with text under it asks the user anything.
    .replace(/`[^`\n]*`/g, "code").replace(/^#+ .*\n/gm, "");
  const parts = prose.split(QUESTION_END);
  if (parts.length === 1) return false;
  const [sameLine, ...lines] = parts.at(-1)!.split("\n");
  const sentences = [sameLine, ...lines.filter((line) => !OPTION.test(line))]
    .flatMap((line) => line.split(/(?<=[.!]\s|。)/))
    .filter((sentence) => sentence.trim() !== "" && !ASKS_FOR_ANSWER.test(sentence));
  return sentences.length <= 1;
}
