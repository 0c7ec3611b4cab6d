// What `patch` and `git apply` do with a diff on their input.
import type { Change } from "../edits/change.ts";
import { type FileDiff, readDiff } from "../edits/diff.ts";
import { type Arguments, findOption } from "./arguments.ts";
import type { Disk } from "./disk.ts";
import { plainWord, type Word } from "./syntax.ts";

/** The changes that `patch` makes. */
export function patchWrites(args: Arguments, diff: string, disk: Disk): Change[] {
  const source = findOption(args, "-i", "--input")?.value ?? args.operands[1];
  if (findOption(args, "--dry-run", "--check", "-C") || (source && source.text !== "-")) return [];
  const folder = findOption(args, "-d", "--directory")?.value;
  const only = findOption(args, "-o", "--output")?.value ?? args.operands[0];
  return disk.scoped(() => {
    if (folder) disk.cwd = disk.resolve(folder);
    // Without -p, patch keeps only the base name.
    return readDiff(diff, stripCount(args) ?? Infinity).flatMap((file) =>
      changesOf(file, args, (name) => disk.resolve(only ?? nameWord(name)))
    );
  });
}

/** The changes that `git apply` makes to the work tree. */
export function gitApplyWrites(args: Arguments, diff: string, disk: Disk): Change[] {
  const onlyReports = findOption(args, "--check", "--stat", "--numstat", "--summary") &&
    !findOption(args, "--apply");
  const readsFile = args.operands.length > 0 && args.operands.every(({ text }) => text !== "-");
  if (onlyReports || readsFile || findOption(args, "--cached")) return [];
  const below = findOption(args, "--directory")?.value ?? plainWord(".");
  const files = readDiff(diff, stripCount(args) ?? 1);
  const { cwd } = disk;
  const root = files.some(({ fromRoot }) => fromRoot) ? disk.workTree() : cwd;
  return disk.scoped(() =>
    files.flatMap((file) => {
      disk.cwd = file.fromRoot ? root : cwd;
      disk.cwd = disk.resolve(below);
      return changesOf(file, args, (name) => disk.resolve(nameWord(name)));
    })
  );
}

function stripCount(args: Arguments): number | undefined {
  const text = findOption(args, "-p", "--strip")?.value?.text ?? "";
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

function nameWord(name: string): Word {
  return { ...plainWord(name), quoted: true };
}

function changesOf(
  file: FileDiff,
  args: Arguments,
  resolve: (name: string) => string | undefined,
): Change[] {
  let [from, path] = [resolve(file.movedFrom ?? file.path), resolve(file.path)];
  let [removed, added] = [file.removed, file.added.map(({ text }) => text)];
  const reverses = findOption(args, "-R", "--reverse");
  if (reverses) {
    [from, path, removed, added] = [path, from, added, removed];
  }
  if (path === undefined) return [];
  const change: Change = { path, lines: { added, removed } };
  if (reverses ? file.created : file.deleted) change.deleted = true;
  return from && from !== path
    ? [{ path: from, deleted: true }, { ...change, movedFrom: from }]
    : [change];
}
