// Where other tools keep their rule files.
import { walkSync } from "@std/fs/walk";
import { pathInside, resolvePath } from "../base/paths.ts";
import { realPath, stat } from "../store/files.ts";
import { repositoryFiles } from "../store/git.ts";
import type { Workspace } from "../store/workspace.ts";

interface Format {
  /** The end of the file's path. What stands before it is the file's package. */
  pattern: RegExp;
  /** The agents that load such a file by themselves. */
  loadedBy: string[];
  /** With no globs of its own, a nested one applies to its package. */
  forFolder?: boolean;
}

const format = (end: string, loadedBy: string[], forFolder = false): Format => ({
  pattern: new RegExp(`(?:^|/)${end}$`),
  loadedBy,
  forFolder,
});

const FORMATS: readonly Format[] = [
  format(String.raw`\.claude/rules/.+\.md`, ["Claude Code"]),
  format(String.raw`\.cursor/rules/.+\.mdc?`, ["Cursor"]),
  format(String.raw`\.github/instructions/.+\.md`, ["Copilot"]),
  format(String.raw`\.github/copilot-instructions\.md`, ["Copilot"]),
  format(String.raw`\.kiro/steering/.+\.md`, ["Kiro"]),
  format(String.raw`\.windsurf/rules/.+\.md`, ["Windsurf"]),
  format(String.raw`\.windsurfrules`, ["Windsurf"]),
  format(String.raw`\.clinerules(?:/(?!workflows/|hooks/).+\.(?:md|txt))?`, ["Cline"]),
  format(String.raw`\.cursorrules`, ["Cursor"]),
  format(String.raw`(?:\.claude/)?CLAUDE\.md`, ["Claude Code"], true),
  format(String.raw`(?:\.codex/)?AGENTS\.md`, ["Codex CLI", "Copilot", "Cursor"], true),
  format(String.raw`(?:\.gemini/)?GEMINI\.md`, ["Gemini CLI"], true),
];

/** What a rule file's place says about it. */
export interface Placement {
  /** The folder that its globs count from; "" for the root. */
  folder: string;
  forFolder: boolean;
  loadedBy: string[];
}

/** The placement of a file, by its path from the root. An absolute path has no package. */
export function placementOf(path: string): Placement {
  for (const { pattern, loadedBy, forFolder = false } of FORMATS) {
    const end = pattern.exec(path);
    if (end) {
      return {
        folder: /^(\/|[A-Z]:)/.test(path) ? "" : path.slice(0, end.index),
        forFolder,
        loadedBy,
      };
    }
  }
  return { folder: "", forFolder: false, loadedBy: [] };
}

/** People often keep these out of git, so they are looked for even when ignored. */
const ROOT_ENTRIES =
  ".claude/rules .claude/CLAUDE.md .cursor/rules .github .kiro/steering .windsurf/rules .clinerules"
    .split(" ").concat(".windsurfrules .cursorrules CLAUDE.md AGENTS.md GEMINI.md".split(" "));

/** Every file below a folder, in order, outside `.git` and `node_modules`. */
function filesBelow(folder: string): string[] {
  const escaped = folder.replace(/[^\w/]/g, "\\$&").replaceAll("/", "[\\\\/]");
  const skip = [new RegExp(`^${escaped}.*[\\\\/](\\.git|node_modules)$`)];
  return Array.from(walkSync(folder, { includeDirs: false, skip }), ({ path }) => resolvePath(path))
    .sort();
}

/** The rule files in a folder that was asked for: any Markdown, but of Cline's only what it loads. */
export function ruleFilesBelow(folder: string): string[] {
  return filesBelow(folder).filter((file) =>
    placementOf(file).loadedBy.length > 0 ||
    (/\.mdc?$/.test(file) && !/\/\.clinerules$/.test(folder))
  );
}

/** The absolute paths of the project's rule files, those nearest the root first. */
export function findRuleFiles(workspace: Workspace): string[] {
  const { root } = workspace.project;
  const listed = repositoryFiles(workspace, "not ignored")?.map((file) => `${root}/${file}`);
  const atRoot = ROOT_ENTRIES.map((name) => resolvePath(root, name))
    .flatMap((path) => stat(path, false)?.isDirectory ? filesBelow(path) : [path]);
  const depth = (file: string): number => file.split("/").length;
  return [...new Set([...listed ?? filesBelow(root), ...atRoot])]
    .filter((file) => !file.slice(root.length).includes("/node_modules/"))
    .filter((file) => placementOf(pathInside(root, file) ?? "").loadedBy.length > 0)
    // A cloned link must not bring in a file from elsewhere on this machine.
    .filter((file) => stat(file)?.isFile && pathInside(root, realPath(file)))
    .sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1));
}
