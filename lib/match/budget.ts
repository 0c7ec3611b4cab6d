/** The most new text of one call that content rules look at, in characters. */
export const MAX_NEW_TEXT = 2 * 1024 * 1024;
/** A step is one character against one instruction of a pattern, or other work of about that cost. */
export const MAX_STEPS = 10_000_000;

/** The remaining work that one call may spend on content rules. Text beyond it is not checked. */
export class MatchBudget {
  /** The budget ran out, so some text was not checked. */
  wasShort = false;
  #text = MAX_NEW_TEXT;
  #steps = MAX_STEPS;

  /**
   * Returns as many whole lines from the start of `text` as the budget allows, and charges for
   * them.
   */
  take(text: string): string {
    const fits = text.length <= this.#text;
    const taken = fits ? text : text.slice(0, text.lastIndexOf("\n", this.#text - 1) + 1);
    this.wasShort ||= !fits;
    this.#text -= taken.length;
    return taken;
  }

  /** Spends the steps, if enough are left. */
  spend(steps: number): boolean {
    const fits = steps <= this.#steps;
    if (fits) this.#steps -= steps;
    this.wasShort ||= !fits;
    return fits;
  }

  /** Cuts the remaining budget to 1/256, so that only very cheap work still fits. */
  shrink(): void {
    this.#text >>= 8;
    this.#steps >>= 8;
  }
}
