// Turns rule files, and the files that they pull in with `@file`, into rules that are not stored yet.
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { BeeError } from "../base/errors.ts";
import { type Layer, MAX_ITEMS } from "../model/item.ts";
import { pathInside, resolvePath } from "../base/paths.ts";
import { counted } from "../base/text.ts";
import { realPath } from "../store/files.ts";
import type { Workspace } from "../store/workspace.ts";
import { placementOf } from "../rule_files/formats.ts";
import { readFrontMatter, scalar, unusedFields } from "../rule_files/front_matter.ts";
import { type Block, fenced, readBlocks } from "../rule_files/markdown.ts";
import { type Reach, reachOf } from "../rule_files/reach.ts";
import { readSource } from "../rule_files/read_source.ts";
import { followAll, isPrivate, locate, looksLikeFile } from "../rule_files/references.ts";
import { leadsIn, type Passage, passages } from "../rule_files/sections.ts";
import { sourceName } from "./source_name.ts";

/** Something that was not imported, and why. */
export interface Skipped {
  source: string;
  /** null for what has no line, such as an item of a JSON export. */
  line: number | null;
  reason: string;
}

/** A rule as its file gives it. */
export interface Draft extends Passage {
  reach: Reach;
  source: string;
  /** The file that was asked for, if `@file` led from it to the source. */
  via?: string;
}

/** What some rule files hold. */
export interface Drafts {
  drafts: Draft[];
  skipped: Skipped[];
  /** The files that were asked for, and the agents that load each by themselves. */
  sources: { source: string; loadedBy: string[] }[];
}

const MARKDOWN = /(^|\/)\.?[^./]+$|\.(md|mdc|mdx|markdown|txt)$/i;

/** Reads rule files, given as absolute paths. Throws if one of them cannot be imported. */
export function readDrafts(workspace: Workspace, files: readonly string[], layer: Layer): Drafts {
  const { root } = workspace.project;
  const result: Drafts = { drafts: [], skipped: [], sources: [] };
  const nameOf = (file: string): string => sourceName(workspace, file, layer);
  const seen = new Set<string>();
  /** The files that were asked for, and apply by themselves. */
  const asked = new Set<string>();
  const includes: (() => void)[] = [];

  /** `chain` is the files that led here, the one asked for first. */
  const read = (file: string, chain: string[], inherited?: Reach): void => {
    const real = realPath(file);
    const source = nameOf(file);
    const skip = (line: number, reason: string): void =>
      void result.skipped.push({ source, line, reason });
    const text = readSource(real, source);
    const isCode = inherited && !MARKDOWN.test(real);
    const frontMatter = readFrontMatter(
      isCode ? `# ${basename(real)}\n${fenced(text.trimEnd())}` : text,
    );
    const place = resolvePath(realPath(dirname(file)), basename(file));
    const placement = placementOf(pathInside(root, place) ?? place);
    const reach = inherited ?? reachOf(frontMatter, placement, skip);
    if (!inherited) result.sources.push({ source, loadedBy: placement.loadedBy });
    if (!inherited && reach.enabled) asked.add(real);
    if (seen.has(real + JSON.stringify(reach))) return;
    seen.add(real + JSON.stringify(reach));
    for (const { key, line } of unusedFields(frontMatter)) {
      skip(line, `bee has no use for the front matter key "${key}".`);
    }

    const trail = [...chain, real];
    const follow = (reference: string, line: number, alone: boolean): boolean => {
      const target = locate(reference, real, pathInside(root, trail[0]) ? root : dirname(trail[0]));
      if ("refusal" in target) {
        if (!looksLikeFile(reference)) return false;
        skip(line, `@${reference} ${target.refusal}.`);
      } else if (isPrivate(workspace, target.file, layer)) {
        skip(line, `@${reference} is hidden or ignored by git, so it was not followed.`);
      } else if (trail.includes(target.file)) {
        skip(line, `@${reference} makes a loop, so it was not followed again.`);
      } else {
        includes.push(() => {
          if (asked.has(target.file)) return;
          try {
            read(target.file, trail, reach);
          } catch (error) {
            if (alone || !(error instanceof BeeError)) throw error;
            skip(line, error.message);
          }
        });
      }
      return true;
    };
    const followed = new Map<string, boolean>();
    const blocks = readBlocks(source, frontMatter.body).filter((block, at, all) => {
      if (block.type === "comment") skip(block.line, "An HTML comment is not for the model.");
      // A lead-in needs the names that it announces.
      return block.type !== "comment" &&
        (!followAll(block, followed, follow) || leadsIn(all[at - 1]));
    });
    const via = chain.length > 0 ? nameOf(chain[0]) : undefined;
    for (const passage of passages(described(blocks, scalar(frontMatter, "description")))) {
      if (result.drafts.push({ ...passage, reach, source, via }) <= MAX_ITEMS.rules) continue;
      const most = counted(MAX_ITEMS.rules, "rule");
      throw new BeeError(
        "limit",
        `With ${source} the import is over a layer's ${most}. Import less.`,
      );
    }
  };

  // The files asked for come first, so that one of them is never taken for another's include.
  for (const file of files) read(file, []);
  for (const include of includes) include();
  return result;
}

/** The description says when a file applies, so it opens the first rule. */
function described(blocks: Block[], description: string): Block[] {
  if (description === "") return blocks;
  const first = blocks.findIndex(({ type }) => type !== "heading");
  const at = first < 0 ? blocks.length : first;
  const line = blocks[at]?.line ?? 1;
  return blocks.toSpliced(at, 0, { type: "paragraph", text: description, line, prose: "" });
}
