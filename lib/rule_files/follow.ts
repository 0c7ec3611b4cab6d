// The hook's way to rule files. The parser is loaded only for a file that the cache does not know.
import type { RuleFile } from "../model/rule_file.ts";
import { CacheFile } from "../store/cache.ts";
import type { Workspace } from "../store/workspace.ts";
import { Allowance } from "./allowance.ts";
import { type Input, Inputs } from "./inputs.ts";
import { type Found, listRuleFiles } from "./listing.ts";
import { READER_VERSION } from "./version.ts";

export { placementOf } from "./formats.ts";

interface Cached {
  real: string;
  asked: Input[];
  file: RuleFile;
}

/**
 * The rule files of exactly these folders, which are given from the root, in a stable order. Never
 * throws: a file that cannot be read has an `error`. With `keep: false` it writes no cache.
 */
export async function ruleFilesIn(
  { home, project: { root } }: Workspace,
  folders: readonly string[],
  { keep = true }: { keep?: boolean } = {},
): Promise<RuleFile[]> {
  const files: RuleFile[] = [];
  const allowance = new Allowance();
  for (const folder of new Set(folders)) {
    const listed = listRuleFiles(root, folder);
    if (listed.length === 0) continue;
    const cache = new CacheFile<Cached[]>(home, "rule-files", `${root}\0${folder}`, READER_VERSION);
    const known = new Map(cache.read()?.map((entry) => [entry.file.source, entry]));
    const entries: Cached[] = [];
    for (const found of listed) {
      const refused = allowance.refuse(found);
      if (refused) {
        files.push(refused);
        continue;
      }
      const entry = stillValid(root, found, known.get(found.source), allowance) ??
        await readAnew(root, found, allowance);
      entries.push(entry);
      files.push(entry.file);
    }
    if (keep && entries.some((entry) => entry !== known.get(entry.file.source))) {
      cache.write(entries);
    }
  }
  return files;
}

function stillValid(
  root: string,
  { real }: Found,
  entry: Cached | undefined,
  allowance: Allowance,
): Cached | undefined {
  const inputs = new Inputs(root);
  if (entry?.real !== real || !inputs.repeat(entry.asked)) return undefined;
  allowance.spend(inputs.cost);
  return entry;
}

async function readAnew(root: string, found: Found, allowance: Allowance): Promise<Cached> {
  const { readRuleFile } = await import("./read_rule_file.ts");
  const inputs = new Inputs(root);
  const file = readRuleFile(found, inputs);
  allowance.spend(inputs.cost);
  return { real: found.real, asked: inputs.asked, file };
}
