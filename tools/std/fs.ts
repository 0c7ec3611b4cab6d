/** The part of `@std/fs/ensure-dir` that bee uses. */
export function ensureDirSync(path: string): void {
  Deno.mkdirSync(path, { recursive: true });
}

/** The part of `@std/fs/walk` that bee uses: unsorted, and no symlink is followed. */
export function* walkSync(
  root: string,
  options: { includeDirs: false; skip: RegExp[] },
): IterableIterator<{ path: string }> {
  for (const entry of Deno.readDirSync(root)) {
    const path = `${root}/${entry.name}`;
    if (options.skip.some((pattern) => pattern.test(path))) continue;
    if (entry.isDirectory) yield* walkSync(path, options);
    else yield { path };
  }
}
