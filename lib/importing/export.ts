import type { Config } from "../model/config.ts";
import {
  byRank,
  type Collection,
  type Item,
  type Items,
  type Layer,
  LAYERS,
  type Note,
  type Rule,
} from "../model/item.ts";
import type { JsonObject } from "../base/json.ts";
import { escapeControls, safeLines } from "../base/text.ts";
import { Catalog } from "../store/catalog.ts";
import { requireWhole } from "../store/damage.ts";
import { FORMAT, readDocument } from "../store/document.ts";
import type { Workspace } from "../store/workspace.ts";

/** All that a workspace sees, in the form that `import` restores. */
export interface Export {
  schema: 1;
  version: number;
  rules: Rule[];
  notes: Note[];
  config: Record<Layer, Partial<Config>>;
}

/** The rules, notes and settings of all three layers. It fails rather than leave any out. */
export function exportAll(workspace: Workspace): Export {
  const catalog = new Catalog(workspace).loadAll();
  requireWhole(catalog.damage);
  const config = Object.fromEntries(LAYERS.map((layer) => [layer, catalog.settings(layer)]));
  const [rules, notes] = [wholeItems(catalog, "rules"), wholeItems(catalog, "notes")];
  return { schema: 1, version: FORMAT, rules, notes, config: config as Export["config"] };
}

/** The items, with the stored fields that this version does not know. */
function wholeItems<C extends Collection>(catalog: Catalog, collection: C): Items[C][] {
  const stored = new Map<unknown, JsonObject>();
  for (const file of new Set([...catalog.filesById(collection).values()].flat())) {
    // A shared file is one item, beside the file's own version.
    const { version: _, ...data } = readDocument(file) ?? {};
    for (const entry of ("id" in data ? [data] : data[collection] ?? []) as JsonObject[]) {
      stored.set(entry.id, entry);
    }
  }
  return catalog.items(collection).map((item) => ({ ...item, ...stored.get(item.id), ...item }));
}

/** The enabled rules and the notes as Markdown, for an agent without hooks. */
export function toMarkdown({ rules, notes }: Export): string {
  const enabled = rules.filter((rule) => rule.enabled).sort(byRank);
  return `${[...sections("Rules", enabled), ...sections("Notes", notes)].join("\n\n")}\n`;
}

function sections(title: string, items: readonly Item[]): string[] {
  if (items.length === 0) return [];
  const byFiles = Object.groupBy(items, ({ paths }) => paths.map(codeSpan).join(", "));
  const { "": general, ...forFiles } = byFiles;
  return [
    `# ${title}`,
    ...general ? [list(general)] : [],
    ...Object.entries(forFiles).map(([files, own]) => `## For ${files}\n\n${list(own!)}`),
  ];
}

function list(items: readonly Item[]): string {
  return items.map(({ text }) => `- ${asText(safeLines(text)).join("\n  ")}`).join("\n");
}

/** Escapes what would become a heading, a ruler, HTML or an `@file`. Closed code is left as it is. */
function asText(lines: string[]): string[] {
  let codeEnd = -1;
  return lines.map((line, at) => {
    if (at <= codeEnd) return line;
    const fence = /^(`{3,})[^`]*$/.exec(line)?.[1];
    if (fence) {
      codeEnd = lines.findIndex((other, to) =>
        to > at && /^ {0,3}`+\s*$/.test(other) && other.trim().length >= fence.length
      );
    }
    if (at <= codeEnd) return line;
    return (at === 0 ? line.trimStart() : line)
      .replace(
        /(?<![\\`])(`+)[^`\\|]+\1(?!`)|\\(?=[<`@\\])|`|<|(?<=^|\s)@/g,
        (match, span) => span ? match : `\\${match}`,
      )
      .replace(
        /^((?:\s|[-*+]\s|\d+[.)]\s)*?)([#>]|~(?=~~)|\[(?=.*\]:)|[-=*_](?=[-=*_\s]*$))/,
        "$1\\$2",
      );
  });
}

function codeSpan(text: string): string {
  const ticks = "`".repeat(
    Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1,
  );
  const pad = ticks.length > 1 ? " " : "";
  return ticks + pad + escapeControls(text) + pad + ticks;
}
