import { matchPatterns } from "../glob/match.ts";
import type { Hit, TouchedFile, Trigger } from "./trigger.ts";

/** `--path`: a matching file is written, read or named. In another scope, paths only narrow. */
export const pathTrigger: Trigger = {
  patterns: ({ scope, paths }) => scope === "file" ? paths : [],
  fire: ({ paths }, { files }) => fileHits(paths, files),
  describe: ({ paths }) => `a write to ${paths.join(", ")}`,
};

/** A hit for each of the files that the globs match. */
export function fileHits(globs: readonly string[], files: readonly TouchedFile[]): Hit[] {
  const hits: Hit[] = [];
  for (const { name, path, how, tool } of files) {
    const narrowness = tool === "list" ? undefined : matchPatterns(globs, path);
    if (narrowness === undefined) continue;
    hits.push({ file: name, attempt: name, early: how !== "write", narrowness });
  }
  return hits;
}
