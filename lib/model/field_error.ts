import { BeeError, type ErrorCode } from "../base/errors.ts";

/** A bad value that knows its place, so that a file's line can be named. */
export class FieldError extends BeeError {
  /** @param at The keys that lead to the value. */
  constructor(readonly at: string[], message: string, code: ErrorCode = "usage") {
    super(code, message);
  }
}

/** Runs a check of the value under `key`, and gives its refusal that place. */
export function inField<T>(key: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof BeeError)) throw error;
    const inner = error instanceof FieldError ? error.at : [];
    throw new FieldError([key, ...inner], error.message, error.code);
  }
}
