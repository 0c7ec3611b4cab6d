// The hook's cache of parsed rule files. The parser is loaded only for a folder that has changed.
import type { RuleFolder } from "../../model/config.ts";
import type { RuleFile } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { BUILD, CacheFile } from "../../store/cache.ts";
import { checksum } from "../../util/hash.ts";
import { type Input, Inputs, MAX_COST, overLimitFile } from "./inputs.ts";
import { type ListedFile, listRuleFiles } from "./listing.ts";

/** The parsed rule files of one folder, and the inputs that show whether they are still current. */
interface CachedFolder {
  listing: string;
  asked: Input[];
  /** The checksum of the files that were read. */
  contents: string;
  cost: number;
  files: RuleFile[];
}

interface Options {
  keep?: boolean;
  build?: string;
  ruleFolders?: readonly RuleFolder[];
}

/**
 * The rule files of exactly these folders, which are relative to the root, in a stable order. Never
 * throws: a file that cannot be read has an `error`. With `keep: false` it writes no cache. A cache
 * is valid for one `build`, so nothing is cached when bee runs from its sources.
 */
export async function ruleFilesIn(
  { home, project: { root } }: Workspace,
  folders: readonly string[],
  { keep = true, build = BUILD, ruleFolders }: Options = {},
): Promise<RuleFile[]> {
  const files: RuleFile[][] = [];
  let cost = 0;
  for (const folder of new Set(folders)) {
    const listed = listRuleFiles(root, folder, ruleFolders);
    if (listed.length === 0 || cost >= MAX_COST) {
      files.push(listed.map(overLimitFile));
      continue;
    }
    const cache = new CacheFile<CachedFolder>(
      build && home,
      "rule-files",
      `${root}\0${folder}`,
      build,
    );
    let entry = await cache.read();
    if (!entry || !await isCurrent(root, listed, entry)) {
      entry = await parseFolder(root, listed);
      if (keep) await cache.write(entry);
    }
    files.push(entry.files);
    cost += entry.cost;
  }
  return files.flat();
}

async function isCurrent(
  root: string,
  listed: ListedFile[],
  entry: CachedFolder,
): Promise<boolean> {
  const inputs = new Inputs(root);
  return entry.listing === JSON.stringify(listed) && inputs.repeat(entry.asked) &&
    entry.contents === await checksum(inputs.contents());
}

async function parseFolder(root: string, listed: ListedFile[]): Promise<CachedFolder> {
  const { readRuleFiles } = await import("./read_rule_files.ts");
  const inputs = new Inputs(root);
  const files = readRuleFiles(listed, inputs);
  const contents = await checksum(inputs.contents());
  return {
    listing: JSON.stringify(listed),
    asked: inputs.asked,
    contents,
    cost: inputs.cost,
    files,
  };
}
