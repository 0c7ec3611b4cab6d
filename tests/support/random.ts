/** Seeded random choices, so that a failure repeats. */
export class Random {
  constructor(private state: number) {}

  /** A whole number from 0 to below `limit`. */
  below(limit: number) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor(this.state / 2 ** 32 * limit);
  }

  pick<T>(choices: readonly T[]) {
    return choices[this.below(choices.length)];
  }

  list<T>(most: number, make: (index: number) => T) {
    return Array.from({ length: this.below(most + 1) }, (_, index) => make(index));
  }

  text(pieces: readonly string[], most: number) {
    return this.list(most, () => this.pick(pieces)).join("");
  }
}
