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
  | "io";

/** A failure whose message names the cause and the next step. */
export class BeeError extends Error {
  override readonly name = "BeeError";

  constructor(readonly code: ErrorCode, message: string) {
    super(message);
  }
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message of anything thrown, without the call and path that end the system's own. */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/: \w+ '.*/s, "");
}

/** Anything thrown as an error for the user. What is not bee's own is the system's refusal. */
export function asBeeError(error: unknown): BeeError {
  if (error instanceof BeeError) return error;
  const [cause] = messageOf(error).split("\n");
  return new BeeError(
    "io",
    `${cause}\nCheck that path's permissions and free space, or run: bee doctor`,
  );
}
