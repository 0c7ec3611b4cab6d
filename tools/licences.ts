// Names the packages in a bundle, and gathers their licences, from the files that went into it.
import type { Chunk } from "./bundle.ts";

const OWN = new URL("../package.json", import.meta.url);
const LICENCE_FILE = /^(licen[cs]e|copyright|notice|3rd-party)/i;

interface Package {
  title: string;
  texts: string[];
}

/** The comment that opens a bundle, and the full texts that go beside it. */
export function licences(chunks: readonly Chunk[]): { notice: string; texts: string } {
  const found = chunks.flatMap(({ sources }) => sources).flatMap(packageOf);
  const packages = [...new Map(found.map((one) => [one.title, one])).values()]
    .sort((a, b) => a.title < b.title ? -1 : 1);
  return {
    notice: `/*! bee, MIT licence. Bundled packages, each under its own licence (see LICENSES.txt):
${packages.map(({ title }) => title).join("\n")} */`,
    texts: packages.map(({ title, texts }) => [`==== ${title}`, ...texts].join("\n\n")).join(
      "\n\n",
    ),
  };
}

function packageOf(source: URL): Package[] {
  const inner: URL[] = [];
  for (let folder = new URL(".", source); folder.protocol === "file:" && folder.pathname !== "/";) {
    const manifest = new URL("package.json", folder);
    if (manifest.href === OWN.href) return derivedFrom(source);
    inner.push(folder);
    const { name, version, license } = filesIn(folder).includes("package.json")
      ? JSON.parse(Deno.readTextFileSync(manifest))
      : {} as Record<string, undefined>;
    if (name) {
      if (!license) throw new Error(`${name} names no licence, so it cannot be bundled.`);
      return [{ title: `${name} ${version} (${license})`, texts: inner.flatMap(licenceTexts) }];
    }
    folder = new URL("..", folder);
  }
  if (!/\/@?std\//.test(source.pathname)) throw new Error(`${source} is in no known package.`);
  return [{ title: "@std (MIT)", texts: ["Copyright the Deno authors. MIT licence."] }];
}

/** One of bee's own files that is generated from packages says in its first line where they are credited. */
function derivedFrom(source: URL): Package[] {
  const [, file] = /^\/\/.*Credits and licences: (\S+)\.\n/.exec(Deno.readTextFileSync(source)) ??
    [];
  if (!file) return [];
  const text = Deno.readTextFileSync(new URL(file, OWN)).trim();
  const names = new Set(text.match(/(?<=^===== )[\w-]+/gm));
  return [{ title: `data derived from ${[...names].join(", ")}`, texts: [text] }];
}

function licenceTexts(folder: URL): string[] {
  return filesIn(folder).filter((name) => LICENCE_FILE.test(name))
    .map((name) => Deno.readTextFileSync(new URL(name, folder)).trim());
}

/** A package's own source map may name folders that it does not ship. */
function filesIn(folder: URL): string[] {
  try {
    return [...Deno.readDirSync(folder)].filter(({ isFile }) => isFile).map(({ name }) => name)
      .sort();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return [];
    throw error;
  }
}
