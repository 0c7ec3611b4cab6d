import { matchPatterns } from "../glob/match.ts";
import type { Rule } from "../model/item.ts";
import { compilePattern, type LineTest, mayMatch } from "../regex/pattern.ts";
import { type Action, type Hit, MAX_ATTEMPTS, type TouchedFile, type Trigger } from "./trigger.ts";

/** Only the patterns that some added line may match are ever compiled. */
const compiled = new Map<string, LineTest>();

/** `--content`: a line that a call adds matches, in a file that the rule's paths allow. */
export const contentTrigger: Trigger = {
  patterns: ({ content }) => content,

  async prepare(rule, action) {
    const text = watched(rule, action).map((file) => file.added!().join("\n")).join("\n");
    for (const pattern of text ? rule.content : []) {
      if (compiled.has(pattern) || !mayMatch(pattern, text)) continue;
      compiled.set(pattern, await compilePattern(pattern));
    }
  },

  fire(rule, action) {
    const tests = rule.content.flatMap((pattern) => compiled.get(pattern) ?? []);
    const hits: Hit[] = [];
    for (const { name, added } of tests.length > 0 ? watched(rule, action) : []) {
      for (const line of added!()) {
        if (hits.length === MAX_ATTEMPTS) return hits;
        if (!breaks(rule, tests, line)) continue;
        const breach = `${name}: ${line.trim()}`;
        hits.push({ file: name, attempt: breach, breach, early: false, narrowness: 0 });
      }
    }
    return hits;
  },

  describe: ({ content, paths }) =>
    `a new line that matches ${content.map((pattern) => `/${pattern}/`).join(" or ")}` +
    (paths.length > 0 ? ` in ${paths.join(", ")}` : ""),
};

/** Whether a line breaks a rule with these tests. `bee-allow` and the rule's id exempt it. */
export function breaks(
  { id }: Pick<Rule, "id">,
  tests: readonly LineTest[],
  line: string,
): boolean {
  return tests.some((test) => test(line)) && !(line.includes("bee-allow") && line.includes(id));
}

function watched({ paths }: Rule, { files }: Action): TouchedFile[] {
  return files.filter(({ added, path }) =>
    added && (paths.length === 0 || matchPatterns(paths, path) !== undefined)
  );
}
