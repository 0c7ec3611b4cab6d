// Gives the passages of a followed file their ids, keys and positions.
import type { RuleFile, Section } from "../../model/rule_file.ts";
import { hash } from "../../util/hash.ts";
import type { MarkdownBlock } from "./blocks.ts";
import type { Document } from "./document.ts";
import { scalar } from "./front_matter.ts";
import { lineEndBytes } from "./read_source.ts";

/** The sections of one file, without those of the files that it pulls in. */
export function sectionsOf(
  { content, frontMatter, blocks, passages }: Document,
  bytes: Uint8Array,
  source: string,
  included: boolean,
): Section[] {
  const [description, top] = [scalar(frontMatter, "description"), topTitle(blocks)];
  const first = blocks.find(({ type }) => type === "heading");
  const endBytes = lineEndBytes(bytes);
  const places = new Map<string, number>();
  let read = -1;
  const endChars = content.split("\n").map(({ length }) => read += length + 1);
  let counted = 0;
  return passages.map(({ title, text, headings, body, line, endLine, size: own }) => {
    const lower = headings.slice(headings[0] === top ? 1 : 0);
    // The id must not depend on whether some other section has a title of the same depth.
    const name = headings.slice(first?.depth === 1 && headings[0] === first.text ? 1 : 0).join(
      "\n",
    );
    const place = places.get(name) ?? 0;
    places.set(name, place + 1);
    const guidance = body.split("\n").filter((part) => part !== description);
    const keyUnder = (above: string[]): string =>
      digits([...above, ...guidance].join("\n").trim() || text, 12);
    // Normalising, such as expanding tabs, can make a text longer than it is in the file.
    const size = Math.max(0, Math.min(own, endChars[endLine - 1] - counted));
    counted += size;
    return {
      id: digits([source, place, name].join("\n"), 8),
      key: keyUnder(lower),
      ...lower.length < headings.length && { titledKey: keyUnder(headings) },
      heading: name,
      ...{ text, title, source, included, line, endLine, endByte: endBytes[endLine - 1], size },
    };
  });
}

/** The sections, with a new id or key for each that repeats an earlier one's. */
export function distinct(sections: readonly Section[]): Section[] {
  const repeats = new Map<string, number>();
  const fresh = (value: string): string => {
    const count = repeats.get(value) ?? 0;
    repeats.set(value, count + 1);
    return count === 0 ? value : fresh(digits(`${value} ${count}`, value.length));
  };
  return sections.map((section) => ({
    ...section,
    id: fresh(section.id),
    key: fresh(section.key),
  }));
}

/**
 * Gives the copies of a section one key, where a heading is the title of one file, and so no part of
 * the key, but one of several in another.
 */
export function withSharedKeys(files: readonly RuleFile[]): RuleFile[] {
  const untitled = new Map(
    files.flatMap(({ sections }) => sections).map(({ titledKey, key }) => [titledKey, key]),
  );
  return files.map((file) => ({
    ...file,
    sections: distinct(
      file.sections.map(({ titledKey: _, ...one }) => ({
        ...one,
        key: untitled.get(one.key) ?? one.key,
      })),
    ),
  }));
}

/** The heading that only names the file: the one over everything else, or one such as `CLAUDE.md`. */
function topTitle(blocks: readonly MarkdownBlock[]): string | undefined {
  const [first, ...rest] = blocks.filter(({ type }) => type === "heading");
  if (first?.depth !== 1) return undefined;
  return /^\S+\.md$/.test(first.text) || rest.every(({ depth }) => depth! > 1)
    ? first.text
    : undefined;
}

/** Hashed twice, since texts that differ only at their end would share most digits. */
export function digits(text: string, length: number): string {
  return hash(hash(text)).slice(0, length);
}
