/** The stable codes of `{"error":{"code"}}`. */
export type ErrorCode =
  | "usage"
  | "bad_glob"
  | "limit"
  | "not_found"
  | "ambiguous_id"
  | "damaged_file"
  | "newer_format"
  | "bad_input"
  | "no_home"
  | "no_agent"
  | "no_git"
  | "not_built"
  | "locked"
  | "io"
  | "internal";

/** A failure whose message names the cause and the next step. */
export class BeeError extends Error {
  /** Distinguishes it from other errors. */
  override readonly name = "BeeError";

  /** `code` identifies the failure to a program. */
  constructor(readonly code: ErrorCode, message: string) {
    super(message);
  }
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message of anything thrown, without the system call and path that Deno appends. */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/: (\w+ '.*|tmp(dir|file)$)/s, "");
}

/** What to advise after an operating system error, by its code. */
const NEXT_STEPS: [code: RegExp, step: string][] = [
  [/^(ENOSPC|EDQUOT)$/, "The disk is full: free some space, then try again."],
  [/^(EACCES|EPERM)$/, "Check who owns that path, and its permissions."],
  [/^EROFS$/, "That disk is read-only."],
];

/** Converts anything thrown into an error for the user: bee's own, the operating system's, or a bug. */
export function asBeeError(error: unknown): BeeError {
  if (error instanceof BeeError) return error;
  const [cause] = messageOf(error).split("\n");
  if (!isSystemError(error)) {
    const kind = error instanceof Error ? `${error.name}: ` : "";
    return new BeeError("internal", `${kind}${cause}\nThis is a bug in bee: please report it.`);
  }
  const step = NEXT_STEPS.find(([code]) => code.test(error.code ?? ""))?.[1];
  return new BeeError("io", step ? `${cause}\n${step}` : cause);
}

function isSystemError(error: unknown): error is Error & { code?: string } {
  return error instanceof Error &&
    (Object.hasOwn(Deno.errors, error.name) || /\(os error \d+\)/.test(error.message));
}

/** An invalid value, with the keys that lead to it, so that its line in a file can be found. */
export class FieldError extends BeeError {
  /** @param at The keys that lead to the value. */
  constructor(readonly at: string[], message: string, code: ErrorCode = "usage") {
    super(code, message);
  }
}

/** Runs a check of the value under `key`, and adds that key to any error's location. */
export function inField<T>(key: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof BeeError)) throw error;
    const inner = error instanceof FieldError ? error.at : [];
    throw new FieldError([key, ...inner], error.message, error.code);
  }
}

/** An error on one line of a text file. Its message starts with `file:line`. */
export class LineError extends BeeError {
  constructor(code: ErrorCode, file: string, readonly line: number, cause: string) {
    super(code, `${file}:${line} ${cause}`);
  }
}

/** Ends a `switch` over a union, so that a missing case is a type error. */
export function unhandled(value: never): never {
  throw new Error(`unhandled case ${(value as { type?: string }).type}`);
}
