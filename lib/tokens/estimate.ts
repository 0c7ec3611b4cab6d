import { startsCommonly } from "./russian_starts.ts";

/**
 * An estimate of the o200k tokens in one line of text. A tokenizer cuts text into words, numbers and
 * runs of punctuation first, and a piece costs more the longer it is and the rarer its script.
 */
export function estimateTokens(line: string): number {
  let tokens = 0;
  for (const piece of line.match(PIECE) ?? []) tokens += cost(piece);
  return Math.round(tokens);
}

const PIECE =
  /[ ._/-]?(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z]))| ?[\u0400-\u04ff]+|\d{1,3}| ?[!-/:-@[-`{-~]+\n?|\s+|[^]/g;

function cost(piece: string): number {
  const last = piece.charCodeAt(piece.length - 1);
  const length = piece.length - (piece[0] === " " ? 1 : 0);
  if (last >= 97 && last <= 122) return length > 6 ? 1 + (length - 6) * 0.08 : 1;
  if (last >= 0x400 && last < 0x430) return 0.4 + length * 0.6;
  if (last >= 0x430 && last <= 0x4ff) {
    const common = piece[0] === " " && startsCommonly(piece.slice(1));
    return Math.max(1, common ? 0.35 + length * 0.12 : 0.5 + length * 0.22);
  }
  if (last >= 0x2e80 && last <= 0xd7ff) return 0.75;
  if (last > 0x7f) return last < 0x2000 ? 0.5 : 1;
  if (last >= 65 && last <= 90) return 1 + Math.max(0, length - 3) * 0.2;
  // A ruler of one sign is a token or two, however long.
  const signs = (length > 3 ? piece.replace(/(.)\1{3,}/g, "$1$1") : piece).trim().length;
  return 1 + Math.max(0, signs - 3) * 0.4;
}
