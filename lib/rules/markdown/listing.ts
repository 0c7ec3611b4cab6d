// Finds the rule files of one folder.
import type { RuleFolder } from "../../model/config.ts";
import {
  type Format,
  FORMATS,
  isInSkill,
  isPassedOver,
  placementOf,
  RULES_FOLDERS,
} from "../../model/formats.ts";
import { namesIn, realPath } from "../../util/files.ts";
import { pathInside } from "../../util/paths.ts";
import { folderName, isFollowed, listRuleFolder } from "./rule_folders.ts";
import { type Entry, entryOf, filesBelow, type ListedFile } from "./walk.ts";

const FIRST_NAMES = new Set(FORMATS.map((format) => format.split("/")[0]));

/**
 * The rule files of a folder, which is given from the root, with single files first. Those of
 * `ruleFolders` belong to the root.
 */
export function listRuleFiles(
  root: string,
  folder: string,
  ruleFolders: readonly RuleFolder[] = [],
): ListedFile[] {
  const isInRuleFolder = ({ path }: RuleFolder): boolean =>
    `${folder}/`.startsWith(`${folderName(root, path)}/`);
  if (folder !== "" && ruleFolders.some(isInRuleFolder)) return [];
  const own = listPlaces(root, folder).filter(({ source, isFolder }) =>
    isFolder || placementOf(source)?.folder === folder
  );
  if (folder !== "" || ruleFolders.length === 0) return own;
  const named = ruleFolders.flatMap((one) => listRuleFolder(root, one)).filter(isFollowed);
  const seen = new Set<string>();
  return [...own, ...named].filter(({ source }) => !seen.has(source) && seen.add(source));
}

/** As `listRuleFiles`, with the files of rules folders that no agent loads. */
export function listPlaces(root: string, folder: string): ListedFile[] {
  if (isPassedOver(folder) || isInSkill(`${folder}/`)) return [];
  const path = folder ? `${root}/${folder}` : root;
  const children = namesIn(path);
  const present = children.filter(({ name }) => FIRST_NAMES.has(name));
  if (present.length === 0 || isSkill(folder, children)) return [];
  const top = { source: folder, real: folder ? realPath(path) : root, isFolder: true };
  if (top.real !== root && !pathInside(root, top.real)) return [];

  const entries = new Map<string, Entry>();
  for (const child of present) {
    const entry = entryOf(root, top, child);
    entries.set(child.name, entry);
    if (!entry.isFolder || FORMATS.includes(child.name as Format)) continue;
    for (const inner of namesIn(entry.real)) {
      const name = `${child.name}/${inner.name}`;
      if (FORMATS.includes(name as Format)) entries.set(name, entryOf(root, entry, inner));
    }
  }
  return FORMATS.flatMap((format) => {
    const entry = entries.get(format);
    if (!entry) return [];
    const isRulesFolder = RULES_FOLDERS.includes(format);
    if (entry.isFolder && !isRulesFolder) return [];
    // A broken link in the place of a rules folder stands for that folder.
    const isFolder = entry.isFolder || (isRulesFolder && entry.refusal !== undefined);
    const files = isFolder ? filesBelow(root, { ...entry, isFolder }) : [entry];
    return files.map((file) => ({ ...file, format, folder }));
  });
}

/** An agent loads a skill's files when it uses the skill, so they are no rules. */
function isSkill(folder: string, children: readonly Deno.DirEntry[]): boolean {
  return `/${folder}`.includes("/skills/") && children.some(({ name }) => name === "SKILL.md");
}

/** People keep some rule files out of git. As in `.gitignore`, these patterns bring them to light. */
export const RULE_FILE_PATTERNS: readonly string[] = [
  ...FIRST_NAMES,
  ...FORMATS.map((format) => `**/${format}`),
  ...RULES_FOLDERS.map((format) => `**/${format}/**`),
];

/** The folders that may have rule files, going by the files which git lists, shallowest first. Without git, all. */
export function foldersOf(root: string, files: readonly string[] | undefined): string[] {
  const folders = new Set([""]);
  const names = [...FIRST_NAMES].map((name) => name.replaceAll(".", "\\.")).join("|");
  const firstName = new RegExp(`/(?:${names})(?=/|$)`, "g");
  for (const file of files ?? []) {
    for (let found; (found = firstName.exec(file));) folders.add(file.slice(0, found.index));
  }
  for (const folder of files ? [] : folders) {
    for (const { name, isDirectory } of namesIn(`${root}/${folder}`)) {
      if (isDirectory && !isPassedOver(name)) folders.add(folder ? `${folder}/${name}` : name);
    }
  }
  const depth = (folder: string): number => folder.split("/").length;
  return [...folders].sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1));
}
