// What the build of a released commit left on one machine, and how to put it into a sandbox.
//
// In tests/fixtures/<commit>, `home` is the bee folder and `shared` is the repository's `.bee`. The
// other files of the repository and of the user's home are kept inside JSON files, so that no agent
// that works on bee takes them for its own rules or hooks.
import { ROOT, type Sandbox, SCRIPT } from "./sandbox.ts";

/** The releases that have such fixtures. */
export const RELEASES = ["9deaf9b", "747ce6d"];
const FIXTURES = `${ROOT}/tests/fixtures`;

/** Puts this sandbox's paths in place of the fixtures' placeholders. */
function withPaths(box: Sandbox, text: string) {
  return text.replaceAll("{{deno}}", Deno.execPath()).replaceAll("{{script}}", SCRIPT)
    .replaceAll("{{sandbox}}", box.folder);
}

/** One of the release's JSON files. */
export function released(box: Sandbox, name: string, release = RELEASES[0]) {
  return JSON.parse(withPaths(box, box.read(`${FIXTURES}/${release}/${name}.json`)));
}

/** Writes files that are given by their paths from a folder. */
export function writeFiles(box: Sandbox, folder: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) box.write(`${folder}/${path}`, text);
}

/** Restores the bee folder, `.bee` and the repository's files, but no agent's settings. */
export function restoreStores(box: Sandbox, release = RELEASES[0]) {
  for (const [name, target] of [["home", box.beeHome], ["shared", box.path(".bee")]]) {
    const folder = `${FIXTURES}/${release}/${name}`;
    for (const [path, text] of Object.entries(box.snapshot(folder))) {
      box.write(target + path.slice(folder.length), withPaths(box, text));
    }
  }
  writeFiles(box, box.repo, released(box, "repository", release));
}

/** Restores the stores and the user's hooks, and gives `check` and `doctor` something to find. */
export async function restoreAll(box: Sandbox) {
  restoreStores(box);
  writeFiles(box, box.home, released(box, "hooks").user.files);
  await box.commit();
  box.write("src/new.ts", "console.log(1);\n");
  // The failure in the stored log is too old for `doctor`.
  await box.hook({ hook_event_name: "Unheard" });
}

/** Each field of some JSON with its type, such as `.rules[].id: string`. */
export function fieldsOf(value: unknown, path = ""): string[] {
  // A null promises the field, but no type.
  if (value === null) return [path];
  if (typeof value !== "object") return [path, `${path}: ${typeof value}`];
  const inner = Array.isArray(value)
    ? value.flatMap((entry) => fieldsOf(entry, `${path}[]`))
    : Object.entries(value).flatMap(([key, entry]) =>
      fieldsOf(entry, `${path}.${key.replace(/^[0-9a-f]{8}$/, "<id>")}`)
    );
  return [...new Set([path, `${path}: ${Array.isArray(value) ? "list" : "object"}`, ...inner])];
}
