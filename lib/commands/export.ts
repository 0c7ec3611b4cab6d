// `bee export`
import { type Command, defineCommand } from "../cli/command.ts";
import { formatVersionFor, isObligation } from "../model/checks.ts";
import type { Config } from "../model/config.ts";
import {
  byRank,
  type Collection,
  isRule,
  type Item,
  type Items,
  type Note,
  type Rule,
} from "../model/item.ts";
import { LAYER, type Layer, layersBy } from "../model/layers.ts";
import type { Override } from "../model/override.ts";
import type { Workspace } from "../project/workspace.ts";
import { describeCheck } from "../rules/describe.ts";
import { Catalog, readEntries } from "../store/catalog.ts";
import { FORMAT } from "../store/document.ts";
import { requireReadable } from "../store/read_error.ts";
import type { JsonObject } from "../util/json.ts";
import { escapeControls, safeJson, safeLines } from "../util/text.ts";
import { capitalize } from "./common/phrases.ts";

/** Everything stored for a workspace, in the form that `import` restores. */
export interface Export {
  /** The schema version, as in every `--json` output. */
  schema: 1;
  /** The lowest format version that covers its rules. */
  version: number;
  /** The stored rules of every layer. */
  rules: Rule[];
  /** The notes of every layer. */
  notes: Note[];
  /** The overrides, which turn followed rules on or off. */
  overrides: Override[];
  /** What each layer sets. */
  config: Record<Layer, Partial<Config>>;
}

/**
 * The items, overrides and settings of all three layers, or with `shared` only of the committed one.
 * It fails rather than leave any out.
 */
export function exportAll(
  workspace: Workspace,
  { shared = false }: { shared?: boolean } = {},
): Export {
  const catalog = new Catalog(workspace, shared ? ["shared"] : undefined).loadAll();
  requireReadable(catalog.readErrors);
  const config = Object.fromEntries(
    layersBy("capOrder").map((layer) => [layer, catalog.settings(layer)]),
  );
  const rules = itemsWithUnknownFields(catalog, "rules");
  return {
    schema: 1,
    version: Math.max(FORMAT, ...rules.map(formatVersionFor)),
    rules,
    notes: itemsWithUnknownFields(catalog, "notes"),
    overrides: catalog.overrides(),
    config: config as Export["config"],
  };
}

/** The items, with the stored fields that this version does not know. */
function itemsWithUnknownFields<C extends Collection>(catalog: Catalog, collection: C): Items[C][] {
  const stored = new Map<unknown, JsonObject>();
  for (const layer of catalog.layers) {
    readEntries(catalog, layer, collection, (entry) => {
      const fields = entry as JsonObject;
      // A shared file stores its format `version` next to the item's fields.
      if (LAYER[layer].committed) delete fields.version;
      if (!stored.has(fields.id)) stored.set(fields.id, fields);
    });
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
  const { "": general, ...others } = Object.groupBy(items, headingFor);
  return [
    `# ${title}`,
    ...general ? [list(general)] : [],
    ...Object.entries(others).map(([heading, own]) => `## ${heading}\n\n${list(own!)}`),
  ];
}

/** When an item applies, as a heading; empty if always. */
function headingFor(item: Item): string {
  if (!isRule(item) || item.scope === "file") {
    return item.paths.length > 0 ? `For ${item.paths.map(codeSpan).join(", ")}` : "";
  }
  if (item.scope !== "match") return "";
  const check = describeCheck(item, codeSpan);
  return isObligation(item) ? capitalize(check) : `For ${check}`;
}

function list(items: readonly Item[]): string {
  return items.map(({ text }) => `- ${escapeMarkdown(safeLines(text)).join("\n  ")}`).join("\n");
}

/** Escapes what would become a heading, a ruler, HTML or an `@file`. Closed code is left as it is. */
function escapeMarkdown(lines: string[]): string[] {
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

/** `bee export` */
export const exportCommand: Command = defineCommand({
  name: "export",
  summary: "Print the stored rules, notes and settings",
  flags: {
    format: {
      value: "FORMAT",
      choices: ["json", "md"],
      help: "json (default), which import restores; or md, for an agent",
    },
    shared: {
      help: "only what is committed in .bee: leave out personal rules, notes and settings",
    },
  },
  raw: true,
  example: "bee export > backup.json",
  run(args, workspace) {
    const data = exportAll(workspace, { shared: args.flags.shared });
    const text = args.flags.format === "md" ? toMarkdown(data) : safeJson(data, 2);
    return {
      data,
      show: (screen) => text.trimEnd().split("\n").forEach((line) => screen.line(line)),
    };
  },
});
