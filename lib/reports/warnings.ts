// What a command says at once about the rules and notes that it has just stored.
import { AGENTS } from "../agents/table.ts";
import { globPath, matchPatterns } from "../glob/match.ts";
import type { Note, Rule } from "../model/item.ts";
import { inScope } from "../delivery/queue.ts";
import { counted, listed } from "../base/text.ts";
import { Catalog } from "../store/catalog.ts";
import { describeDamage } from "../store/damage.ts";
import { repositoryFiles } from "../store/git.ts";
import type { Workspace } from "../store/workspace.ts";
import { coverage, describeShortfall, filesToTry, type Shortfall, tooLongFor } from "./coverage.ts";
import { curedByAdaptive } from "./cures.ts";

/** The damaged files that a catalog has met, each with its cure. */
export function damageWarnings(catalog: Catalog): string[] {
  return catalog.damage.map(describeDamage).map(({ message, cure }) => `${message} ${cure}`);
}

/** Each glob of these items that matches none of the files. */
export function unmatchedGlobs<T extends Note>(
  items: readonly T[],
  files: readonly string[],
): { item: T; glob: string }[] {
  const paths = files.map(globPath);
  const known = new Map<string, boolean>();
  const matchesAny = (glob: string): boolean => {
    const globs = [glob];
    if (!known.has(glob)) known.set(glob, paths.some((p) => matchPatterns(globs, p) !== undefined));
    return known.get(glob)!;
  };
  return items.flatMap((item) =>
    item.paths.filter((glob) => glob[0] !== "!" && !matchesAny(glob)).map((glob) => ({
      item,
      glob,
    }))
  );
}

/** Warns of globs that match no file in the repository. */
export function globWarnings(
  workspace: Workspace,
  items: readonly Note[],
  files: string[] | undefined = filesFor(workspace, items),
): string[] {
  return (files ? unmatchedGlobs(items, files) : []).map(({ glob }) =>
    `The glob '${glob}' matches no file in this repository yet.`
  );
}

/** Every rule that is over a cap now, for `list`. */
export function overCap(catalog: Catalog): Shortfall[] {
  const rules = catalog.items("rules");
  return coverage(catalog, filesToTry(catalog, rules, filesFor(catalog.workspace, rules)))
    .shortfalls;
}

/** Warns of the caps that these rules are over, or that others beside them are. */
export function ruleWarnings(workspace: Workspace, rules: readonly Rule[]): string[] {
  const catalog = new Catalog(workspace);
  const config = catalog.config();
  const files = filesFor(workspace, rules);
  const own = files?.filter((file) => {
    const path = globPath(file);
    return rules.some(({ paths }) => matchPatterns(paths, path) !== undefined);
  });
  const { shortfalls } = coverage(catalog, filesToTry(catalog, rules, own), config);
  const relevant = shortfalls.filter(({ surface }) =>
    rules.some((rule) => rule.enabled && inScope(rule, surface))
  );
  const groups = Object.groupBy(relevant, ({ surface, reason }) => `${surface} ${reason}`);
  const isOwn = ({ id }: Shortfall): boolean => rules.some((rule) => rule.id === id);
  const caps = Object.values(groups).map((group = []) => {
    const ordered = group.toSorted((a, b) => +isOwn(b) - +isOwn(a));
    const ids = listed(ordered.map(({ id }) => id), 5);
    const where = describeShortfall(ordered[0], config);
    return `${counted(group.length, "rule")} will be withheld, ${where}: ${ids}`;
  });
  if (caps.length > 0) {
    const ids = new Set(relevant.map(({ id }) => id));
    const withheld = catalog.items("rules").filter(({ id }) => ids.has(id));
    const helps = config.delivery === "fixed" && curedByAdaptive(catalog, withheld).length > 0;
    const adaptive = helps ? "bee config set delivery adaptive, or " : "";
    caps.push(`To cure it: ${adaptive}bee why ${(relevant.find(isOwn) ?? relevant[0]).id}`);
  }
  const long = rules.flatMap((rule) => {
    const agent = tooLongFor(rule, AGENTS);
    return agent
      ? [`${rule.id} is too long for ${agent.title}, which would never get it. Split it.`]
      : [];
  });
  return [...globWarnings(workspace, rules, files), ...long, ...caps, ...damageWarnings(catalog)];
}

function filesFor(workspace: Workspace, items: readonly Note[]): string[] | undefined {
  const needed = items.some(({ paths }) => paths.length > 0);
  return needed ? repositoryFiles(workspace, "not ignored") : undefined;
}
