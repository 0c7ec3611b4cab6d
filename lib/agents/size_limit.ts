/** How much text an agent accepts without cutting it, in the agent's own unit. */
export interface SizeLimit {
  max: number;
  measure(text: string): number;
}

/** A limit in UTF-16 code units. */
export function characters(max: number): SizeLimit {
  return { max, measure: (text) => text.length };
}

/** A limit in UTF-16 code units, for an agent that turns `<` and `>` into entities. */
export function escapedCharacters(max: number): SizeLimit {
  return { max, measure: (text) => text.replace(/[<>]/g, "&lt;").length };
}

/** A limit in UTF-8 bytes. */
export function bytes(max: number): SizeLimit {
  return {
    max,
    measure: (text) =>
      /[^\0-\x7f]/.test(text) ? new TextEncoder().encode(text).length : text.length,
  };
}

/**
 * The limit for an agent in which no limit was found. 200,000 characters were seen to arrive whole,
 * and one reply may hold both a session block and a prompt block.
 */
export const DEFAULT_MAX = 99_000;
