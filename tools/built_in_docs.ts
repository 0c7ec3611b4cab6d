// Generates the list of checks in docs/built-in-checks.md, from their data and their examples:
// deno run -A --no-config tools/built_in_docs.ts
import { BUILT_IN_CHECKS } from "../lib/model/built_in_checks.ts";

/** The page. All of it from `HEADING` on is generated. */
export const PAGE: URL = new URL("../docs/built-in-checks.md", import.meta.url);
const CASES = new URL("../tests/rules/built_in_cases.txt", import.meta.url);
const HEADING = "## The checks\n";

/** The cases of each built-in check, by its name. */
export function builtInCases(): Map<string, string> {
  const sections = Deno.readTextFileSync(CASES).split(/^## /m).slice(1);
  return new Map(sections.map((section) => {
    const [name, ...cases] = section.trim().split("\n");
    return [name, cases.join("\n")];
  }));
}

/** What the page should contain. */
export function generatePage(): string {
  const [introduction] = Deno.readTextFileSync(PAGE).split(HEADING);
  const cases = builtInCases();
  const sections = Object.entries(BUILT_IN_CHECKS).map(([name, { text }]) =>
    `### ${name}\n\n${text}\n\n\`\`\`text\n${cases.get(name)}\n\`\`\`\n`
  );
  return [introduction + HEADING, ...sections].join("\n");
}

if (import.meta.main) Deno.writeTextFileSync(PAGE, generatePage());
