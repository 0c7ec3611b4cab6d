// The rules that many repositories state in plain words, and the check for each.
import { CONDITION, type Keys, type Reading, without, words } from "./clauses.ts";
import type { FolderFiles } from "./path_globs.ts";

const SOME = "(?:(?:a|an|any|the|your|new|explicit|unnecessary|real|existing|git) )*";
const WRITE =
  words`(?:us(?:e|ing)|add\w*|leav\w+|writ\w+|introduc\w+|commit\w*|includ\w+|call\w*|put) ${SOME}`;
const RUN =
  words`(?:us(?:e|ing)|run\w*|start\w*|launch\w*|pass\w*|do|perform\w*|execut\w+) ${SOME}`;
const NOUN =
  "(?: (?:statements?|calls?|comments?|directives?|flags?|options?|commands?|operations?|files?))?";
const MAIN =
  words`(?:to|on|onto|into) (?:the )?(?:main|master|main/master|default)(?: branch(?:es)?)?`;
const FORCE_PUSH = words`(?:${RUN})?force[ -]?push\w*|${RUN}(?:git )?push (?:--force|-f)`;
const SECRETS =
  words`(?:secrets?|credentials|sensitive (?:data|information)|(?:api|private) keys|\.env)(?: files?| values)?`;
const AI = "(?:ai|claude(?: code)?|codex|copilot|agent|assistant|llm|yourself)";

const use = (name: string, more?: Keys): Keys => ({ use: [name], ...more });

/** What may follow "never", and its check. The first match counts. */
const BANNED: readonly [RegExp, Keys][] = ([
  [words`${FORCE_PUSH} ${MAIN}`, use("no-force-push", { branch: ["main", "master"] })],
  [FORCE_PUSH, use("no-force-push")],
  [
    words`(?:use |make )?(?:direct )?(?:commit|push|work)\w*(?: changes| code)? ${MAIN}`,
    use("no-commit-on-main"),
  ],
  [
    words`(?:skip|bypass|disabl)\w* ${SOME}(?:pre-commit |commit |pre-push )?hooks?
      (?: (?:with|using|via) (?:git commit )?--no-verify)?|
      (?:${RUN}|(?:commit|push|bypass)\w* with )(?:git commit |commit )?--no-verify${NOUN}
      (?: to (?:skip|bypass) [\w -]+| (?:when|on|with|for) (?:git )?commit\w*)?`,
    use("no-skip-hooks"),
  ],
  [words`${RUN}destructive git${NOUN}`, use("no-destructive-git")],
  [
    words`(?:commit\w*|hard-?cod\w+|check in|use hard-?coded) ${SOME}${SECRETS}`,
    use("no-secrets"),
  ],
  [
    words`${WRITE}(?:${AI}[ -])?(?:co-?author(?:ed-by|s|ship)?:?(?: ${AI})?|
      ${AI}[ -](?:attributions?|signatures?)|generated (?:with|by) ${AI}|${AI} as (?:a )?co-?author)
      (?: lines?| trailers?| footers?| tags?)?|(?:mention|credit) ${AI}`,
    use("no-ai-attribution"),
  ],
  [
    words`(?:(?:add|introduc|install)\w* ${SOME}|use new )(?:external |third-party )?dependenc(?:y|ies)`,
    use("no-new-dependency"),
  ],
  [words`(?:${RUN}|restart ${SOME})dev(?:elopment)? servers?`, use("no-dev-server")],
  [
    words`publish(?: ${SOME}(?:packages?|releases?))?|(?:cut|create|make) ${SOME}releases?`,
    use("no-release"),
  ],
  [
    words`${WRITE}(?:typescript )?(?:as any|any types?)(?: types?| casts?)?(?: in typescript)?|cast\w* to any type`,
    use("no-any"),
  ],
  [words`${WRITE}debug(?:ging)? (?:print|log|output)\w*${NOUN}`, use("no-debug-print")],
  [
    words`(?:suppress|disabl|silenc)\w* ${SOME}(?:es)?lint(?:er|ing)? (?:rules?|warnings?|errors?)|
      ${WRITE}lint(?:er)? suppressions?`,
    use("no-lint-suppression"),
  ],
  [
    words`(?:${WRITE})?(?:\.?unwrap|panic[s!]?)(?:\(\))?${NOUN}(?: outside (?:of )?tests| in non-test code)?`,
    use("no-panic"),
  ],
  [words`${WRITE}(?:(?:it|test|describe)?\.only(?:\(\))?|focused tests)`, use("no-focused-tests")],
  [words`amend\w*(?: ${SOME}commits?)?|${RUN}--amend`, { command: ["git commit --amend"] }],
  [words`commit(?:ting)?(?: ${SOME}(?:changes|code|anything))?|(?:create|make) ${SOME}commits?`, {
    command: ["git commit"],
  }],
  [words`push(?:ing)?(?: ${SOME}(?:changes|code|commits|anything))?(?: to remote)?`, {
    command: ["git push"],
  }],
  [words`(?:create|open) ${SOME}(?:prs?|pull requests?)`, { command: ["gh pr create"] }],
] as const).map(([pattern, keys]) => [words`^${pattern}$`, keys]);

/** One language's way to print, which says nothing about the others. */
const PRINTER = words`^${WRITE}(console\.(?:log|\*)(?:\(\))?|print\(\))${NOUN}$`;
/** A sentence that names one of these often allows the others, so only that one is checked. */
const DIRECTIVE = words`^${WRITE}(?:typescript directive )?(?:// ?|# ?)?
  (@ts-(?:ignore|nocheck|expect-error)|(?:eslint-disable|biome-ignore)[\w-]*|noqa|type: ignore|nolint)${NOUN}$`;

/** The check for something that is forbidden in words, as "force-push" is. */
export function bannedTopic(phrase: string, files: () => FolderFiles): Keys | undefined {
  const text = phrase.replace(/`:? ?any`|'any'/, "any type").replaceAll("`", "");
  const printer = PRINTER.exec(text)?.[1];
  if (printer) {
    const language = printer.startsWith("print") ? "python" : "javascript";
    return use("no-debug-print", { path: [files().globOfLanguage(language)!] });
  }
  const directive = DIRECTIVE.exec(text)?.[1].toLowerCase();
  if (!directive) return BANNED.find(([pattern]) => pattern.test(text))?.[1];
  const tool = directive === "nolint" ? "go" : /^(noqa|type)/.test(directive) ? "ruff" : "eslint";
  return { path: [files().mainSources([tool])], content: [directive] };
}

/** The `only-*` check that a ban on another package manager calls for. Failing `preferred`, the lock file decides. */
export function managerCheck(
  banned: string,
  preferred: string | undefined,
  files: FolderFiles,
): Keys | undefined {
  const [, name] =
    /^(npm|yarn|pnpm|bun|pip|poetry)(?: (?:install|i|add|run)(?: <.*>)?)?$/.exec(banned) ?? [];
  const named = /^(pnpm|yarn|bun|npm|uv)\b/.exec(preferred ?? "")?.slice(1);
  const own = (named ?? files.packageManagers()).filter((one) =>
    (one === "uv") === /^p[io]/.test(name)
  );
  return name && own.length === 1 && own[0] !== name ? use(`only-${own[0]}`) : undefined;
}

const MANAGER =
  words`^(?:[\w ]+: )?(?:(?:always |only |we |this \w+ |the \w+ )?uses? (?:only )?(§\d+)
  (?: workspaces| exclusively| only| (?:for|as|to manage) (?:all |the |its |our |python )*
  (?:packag|dependenc|everything|monorepo|operations|commands)[\w ]*)?|
  (?:the )?(?:package|dependency) manage(?:r|ment)(?::| is| with| via| -) (?:always )?(?:use )?(§\d+)[\w .+@]*|
  (§\d+)(?: only|(?::| -| is the| as the) package manager))(?:$|[,;:] | ?[—–-] )`;
const CONVENTIONAL = words`\bconventional[ -]commits?\b|.<?type>?\[?\(<?scope>?\)\]?!?: `;
const SIGN_OFF = words`\b(?:sign[ -]off (?:on )?(?:all |every |your |each )*commits?|
  commits? (?:must|should|needs? to) (?:be signed[ -]off|(?:have|include|carry) an? (?:dco|.?signed-off-by))|
  commits? requires? an? (?:dco )?sign-off|(?:always use|must use|commits? with) .git commit (?:-s|--signoff)\b)`;

/** The built-in checks for what a paragraph prescribes, as in "Use Conventional Commits". */
export function conventionsIn(reading: Reading, files: () => FolderFiles): Keys[] {
  return reading.sentences.flatMap((sentence) => {
    const text = reading.spelled(sentence);
    if (
      CONDITION.test(
        without(sentence, /\bwhen (committing|writing commit)|(\bexample| and usually).*/i),
      )
    ) {
      return [];
    }
    const [manager] = reading.codeIn(MANAGER.exec(sentence)?.slice(1).join("") ?? "");
    const name = manager?.replace(/[@ ]v?\d.*/, "");
    if (name && files().packageManagers().includes(name)) return [use(`only-${name}`)];
    const [opening] = text.split(words`${CONVENTIONAL}|${SIGN_OFF}`);
    if (/\b(not|never|don't|no|avoid|prefer\w*|such as|like|loosely)\b/i.test(opening)) return [];
    if (SIGN_OFF.test(text)) return [use("signed-off")];
    const rest = `${reading.leadIns.at(-1)} ${without(text, CONVENTIONAL)}`;
    // Where pull requests are squashed, the rule is often only about their titles.
    const isForOthers = /\b(titles?|branch\w*)\b/i.test(rest) &&
      !/\bcommit(s| messages?| subjects?| and| titles?)\b/i.test(without(text, CONVENTIONAL));
    const isAboutCommits = /commit/i.test(`${reading.leadIns.at(-1)} ${text}`);
    return CONVENTIONAL.test(text) && isAboutCommits && !isForOthers
      ? [use("conventional-commits")]
      : [];
  });
}
