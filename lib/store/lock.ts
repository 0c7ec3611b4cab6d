import { asBeeError, BeeError } from "../util/errors.ts";
import { ensureFolder, shareLikeHome } from "../util/files.ts";
import { within } from "../util/timeout.ts";
import { ReadError } from "./document.ts";
import { restrictHome } from "./home.ts";
import { toBeeError } from "./read_error.ts";

const TIMEOUT_MS = 20_000;

/** Runs a change under the lock, or a dry run without it. It fails only with a `BeeError`. */
export async function runChange<T>(home: string, dryRun: boolean, work: () => T): Promise<T> {
  try {
    return dryRun ? work() : await withLock(home, work);
  } catch (error) {
    throw error instanceof ReadError ? toBeeError(error) : asBeeError(error);
  }
}

/** Runs `work` under the bee folder's lock, which the system releases when its process dies. */
async function withLock<T>(home: string, work: () => T): Promise<T> {
  const path = `${home}/lock`;
  restrictHome(home);
  ensureFolder(home, home);
  const file = openLock(path);
  shareLikeHome(home, path);
  const locking = file.lock(true).then(() => true);
  try {
    if (await within(TIMEOUT_MS, locking)) return work();
    throw new BeeError(
      "locked",
      `Another process has held ${path} for ${TIMEOUT_MS / 1000} s. Let it end, then try again.`,
    );
  } finally {
    // After a time-out this waits, so that the lock is released as soon as it is acquired.
    locking.catch(() => {}).then(() => file.close());
  }
}

/** Reading is enough to take a lock, and is all that another person's lock file may allow. */
function openLock(path: string): Deno.FsFile {
  try {
    return Deno.openSync(path, { write: true, create: true });
  } catch (error) {
    try {
      return Deno.openSync(path);
    } catch {
      throw error;
    }
  }
}
