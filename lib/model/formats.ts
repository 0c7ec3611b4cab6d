// The kinds of rule file that agents and editors read: where each is, and what its front matter means.

/** What front matter means to the agent of a format. Keys are in lower case. */
export interface FrontMatterSpec {
  /** The agent or editor that defined the format. Each agent's adapter says which formats it loads. */
  tool?: string;
  /** The keys that hold globs. */
  globKeys?: readonly string[];
  /** The keys that say whether the file always applies, or only on request. */
  modeKeys?: readonly string[];
  /** The key that can exclude the file from coding agents, so that only code review uses it. */
  excludeKey?: string;
  /** "Always apply" overrides the file's globs. */
  alwaysWins?: boolean;
  /** With only a description, the file is loaded on request. */
  describedIsManual?: boolean;
  /** The globs with which the file is loaded at the start, as if it had none. */
  everything?: RegExp;
  /** Even in a nested folder, globs are relative to the root. */
  fromRoot?: boolean;
}

/** One kind of rule file. Its name is that of the file, or of the folder that holds such files. */
export interface FormatSpec extends FrontMatterSpec {
  /** For a folder format, matches the files in the folder that the agent loads. */
  holds?: RegExp;
  /** The name may be that of a single file as well as that of a folder. */
  orFile?: boolean;
  /**
   * Set for a main file, which is guidance for a whole folder, such as `AGENTS.md`. An agent with
   * no main file of its own gets the main files with the lowest number.
   */
  main?: number;
}

const EVERYTHING = /^(\.?\/)?(\*\*(\/\*\*?)?)$|^\*$/;
const EDITOR = { alwaysWins: true, describedIsManual: true, everything: EVERYTHING };
const WINDSURF = { ...EDITOR, holds: /\.md$/, globKeys: ["globs"], modeKeys: ["trigger"] };
const CLINE = { tool: "Cline", globKeys: ["paths"], everything: EVERYTHING };
// Teams also keep one copy of their rules here, and link to it from each agent's own folder.
const ANTIGRAVITY = {
  holds: /\.mdc?$/,
  tool: "Antigravity",
  globKeys: ["globs", "paths", "applyto"],
  modeKeys: ["trigger", "alwaysapply"],
  alwaysWins: true,
  everything: EVERYTHING,
};

/**
 * In the order in which a folder's files are read. Names are matched by their ending, so
 * `.claude/CLAUDE.md` must precede `CLAUDE.md`.
 */
const TABLE = {
  ".claude/CLAUDE.md": { main: 2, tool: "Claude Code" },
  "CLAUDE.md": { main: 2, tool: "Claude Code" },
  "CLAUDE.local.md": { main: 2, tool: "Claude Code" },
  ".junie/AGENTS.md": { main: 7, tool: "Junie" },
  "AGENTS.md": { main: 1 },
  "AGENTS.override.md": { main: 1, tool: "Codex CLI" },
  "GEMINI.md": { main: 3, tool: "Gemini CLI" },
  "QWEN.md": { main: 4, tool: "Qwen Code" },
  ".github/copilot-instructions.md": { main: 5, tool: "Copilot" },
  ".cursorrules": { main: 6, tool: "Cursor" },
  ".junie/guidelines.md": { main: 7, tool: "Junie" },
  ".windsurfrules": { tool: "Windsurf" },
  ".roorules": { tool: "Roo Code" },
  ".clinerules": { ...CLINE, holds: /^(?!(workflows|hooks|skills)\/).*\.(md|txt)$/s, orFile: true },
  ".cline/rules": { ...CLINE, holds: /\.(md|txt)$/ },
  ".claude/rules": {
    holds: /\.md$/,
    tool: "Claude Code",
    globKeys: ["paths"],
    everything: /^\*\*$/,
  },
  ".qwen/rules": { holds: /\.md$/, tool: "Qwen Code", globKeys: ["paths"] },
  ".cursor/rules": {
    ...EDITOR,
    holds: /\.mdc$|\/RULE\.md$/,
    tool: "Cursor",
    globKeys: ["globs"],
    modeKeys: ["alwaysapply"],
  },
  ".github/instructions": {
    holds: /\.instructions\.md$/,
    tool: "Copilot",
    globKeys: ["applyto"],
    excludeKey: "excludeagent",
    everything: EVERYTHING,
    fromRoot: true,
  },
  ".kiro/steering": {
    holds: /\.md$/,
    tool: "Kiro",
    globKeys: ["filematchpattern"],
    modeKeys: ["inclusion"],
    everything: EVERYTHING,
  },
  ".windsurf/rules": { ...WINDSURF, tool: "Windsurf" },
  ".devin/rules": { ...WINDSURF, tool: "Devin" },
  ".roo/rules": { holds: /\.(md|txt)$/, tool: "Roo Code" },
  ".agents/rules": ANTIGRAVITY,
  ".agent/rules": ANTIGRAVITY,
} satisfies Record<string, FormatSpec>;

/**
 * The name of a format. Files in the folders that the setting `ruleFolders` lists have the format
 * `ruleFolders`.
 */
export type Format = keyof typeof TABLE | "ruleFolders";
/** The table of formats. */
export const FORMAT_SPECS: Record<Format, FormatSpec> = {
  ...TABLE,
  ruleFolders: { ...TABLE[".claude/rules"], tool: undefined },
};
/** The formats that are recognised by their path, which is all but `ruleFolders`. */
export const FORMATS = Object.keys(TABLE) as readonly Format[];
/** The formats that are folders. */
export const RULES_FOLDERS: readonly Format[] = FORMATS.filter((name) => FORMAT_SPECS[name].holds);

/** The spec for a file whose path matches no format: it accepts the keys of every format. */
export function specForUnknownFormat(
  describedIsManual: boolean,
): Required<Pick<FormatSpec, "globKeys" | "modeKeys">> & FrontMatterSpec {
  const keys = (kind: "globKeys" | "modeKeys"): string[] => [
    ...new Set(FORMATS.flatMap((name) => FORMAT_SPECS[name][kind] ?? [])),
  ];
  // A stored hash covers the order of a file's globs, so the order of these keys must not change.
  const globKeys = [...new Set(["globs", ...keys("globKeys")])];
  return { ...EDITOR, globKeys, modeKeys: keys("modeKeys"), describedIsManual };
}

/** A rule file's format and package, as its path shows them. */
export interface Placement {
  format: Format;
  /** The folder that the file applies to, relative to the root; "" for the root itself. */
  folder: string;
}

/** The placement of a file by its path relative to the root; undefined if no agent loads it as rules. */
export function placementOf(path: string): Placement | undefined {
  const rooted = `/${path}`;
  if (isInSkippedFolder(path) || isInSkill(path)) return undefined;
  for (const format of RULES_FOLDERS) {
    const at = rooted.indexOf(`/${format}/`);
    if (at < 0 || !FORMAT_SPECS[format].holds!.test(rooted.slice(at + format.length + 2))) continue;
    return { format, folder: rooted.slice(1, at) };
  }
  const format = FORMATS.find((name) => {
    const { holds, orFile } = FORMAT_SPECS[name];
    return (!holds || orFile) && rooted.endsWith(`/${name}`);
  });
  return format && { format, folder: rooted.slice(1, -format.length - 1) };
}

/** Whether a path is inside `.git` or `node_modules`, where bee looks for no rule files. */
export function isInSkippedFolder(path: string): boolean {
  return `/${path}/`.includes("/.git/") || `/${path}/`.includes("/node_modules/");
}

/** Whether a file belongs to an installed skill, as `.agents/skills/x/AGENTS.md` does. */
export function isInSkill(path: string): boolean {
  return path.includes("/skills/") && /(^|\/)\.[\w-]+\/skills\/[^/]+\//.test(path);
}

/** Whether a file is Markdown, by its name or by being a rule file. */
export function isMarkdown(path: string): boolean {
  return /\.(md|mdc|mdx|markdown)$/i.test(path) || placementOf(path) !== undefined;
}

/** Whether a file is a dotfile that may hold credentials, such as `.env` or `.git/config`. */
export function isHidden(path: string): boolean {
  return /\/\.git\//.test(path) || (/\/\.[^/]*$/.test(path) && !isMarkdown(path));
}
