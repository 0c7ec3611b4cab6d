// The part of `@std/path/posix` that bee uses. It is not built on node:path, because the bundler
// hoists `node:` imports and the hook would pay for them at start-up.
import posix from "path-browserify";

export const basename: (path: string) => string = posix.basename;
export const dirname: (path: string) => string = posix.dirname;
export const normalize: (path: string) => string = posix.normalize;
