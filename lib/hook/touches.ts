// Which files on disk a tool call touches.
import type { ToolCall } from "../agents/agent.ts";
import { MAX_PATH, resolvePath } from "../base/paths.ts";
import { shellWrites } from "../shell/writes.ts";
import { listFolder, stat } from "../store/files.ts";
import { userHome } from "../store/workspace.ts";
import type { TouchedFile } from "../triggers/trigger.ts";

/** An absolute path, and what a call does to it. */
export interface Touch {
  path: string;
  how: TouchedFile["how"];
}

/** What a tool call touches. */
export function touchesOf({ reads = [], writes = [], shell }: ToolCall, cwd: string): Touch[] {
  const absolute = (paths: string[]): string[] =>
    paths.filter((path) => path.length <= MAX_PATH)
      .map((path) => resolvePath(cwd, path.replaceAll("\\", "/")));
  const written = !shell ? absolute(writes) : shellWrites(shell.line, {
    cwd: resolvePath(cwd, shell.folder),
    home: userHome(),
    isFolder: (path) => stat(path)?.isDirectory ?? false,
    namesIn,
  });
  return [
    ...[...new Set(written)].map((path): Touch => ({ path, how: "write" })),
    ...absolute(reads).map((path): Touch => ({ path, how: "read" })),
  ];
}

function namesIn(folder: string): string[] {
  try {
    return listFolder(folder).map(({ name }) => name);
  } catch {
    return [];
  }
}
