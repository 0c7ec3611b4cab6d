// The rules that many repositories state in plain words, and the check for each.
import { CONDITION, type Keys, type ParsedParagraph, without, words } from "./clauses.ts";
import type { FolderFiles } from "./path_globs.ts";

const SOME = "(?:(?:a|an|any|the|your|new|explicit|unnecessary|real|existing|git) )*";
const WRITE =
  words`(?:us(?:e|ing)|add\w*|leav\w+|writ\w+|introduc\w+|commit\w*|includ\w+|call\w*|put|mention) ${SOME}`;
const RUN =
  words`(?:us(?:e|ing)|run\w*|start\w*|launch\w*|pass\w*|do|perform\w*|execut\w+) ${SOME}`;
const NOUN =
  "(?: (?:statements?|calls?|comments?|directives?|flags?|options?|commands?|operations?|files?))?";
const MAIN =
  words`(?:to|on|onto|into) (?:the )?(?:main|master|main/master|default)(?: branch(?:es)?)?`;
const FORCE_PUSH = words`(?:${RUN})?force[ -]?push\w*|${RUN}(?:git )?push (?:--force|-f)`;
const SECRETS =
  words`(?:secrets?|credentials|sensitive (?:data|information)|(?:api|private) keys|\.env)(?: files?| values)?`;
const WORK = ` ${SOME}(?:changes|code|commits|anything)`;
const OPEN = words`(?:creat|open|submit|file)\w* ${SOME}(?:github )?`;
const AI = "(?:ai|claude(?: code)?|codex|copilot|agent|assistant|llm|yourself)";

const use = (name: string): Keys => ({ use: [name] });

/**
 * Patterns for what may follow "never", keyed by built-in check or command pattern. The first match
 * wins.
 */
const BANNED = Object.entries({
  "no-force-push": words`${FORCE_PUSH}(?: ${MAIN})?`,
  "no-commit-on-main": words`(?:use |make )?(?:direct )?(?:commit|push|work)\w*
    (?: changes| code)? ${MAIN}`,
  "no-skip-hooks": words`(?:skip|bypass|disabl)\w* ${SOME}(?:pre-commit |commit |pre-push )?hooks?
    (?: (?:with|using|via) (?:git commit )?--no-verify)?|
    (?:${RUN}|(?:commit|push|bypass)\w* with )(?:git commit |commit )?--no-verify${NOUN}
    (?: to (?:skip|bypass) [\w -]+| (?:when|on|with|for) (?:git )?commit\w*)?`,
  "no-destructive-git": words`${RUN}destructive git${NOUN}`,
  "no-secrets": words`(?:commit\w*|hard-?cod\w+|check in|use hard-?coded) ${SOME}${SECRETS}`,
  "no-ai-attribution": words`${WRITE}(?:${AI}[ -])?(?:co-?author(?:ed-by|s|ship)?:?(?: ${AI})?|
    ${AI}[ -](?:attributions?|signatures?)|generated (?:with|by) ${AI}|${AI} as (?:a )?co-?author)
    (?: lines?| trailers?| footers?| tags?| messages?)?|(?:mention|credit|attribute \w+ to) ${AI}`,
  "no-new-dependency": words`(?:(?:add|introduc|install)\w* ${SOME}|use new )
    (?:(?:external|third-party|runtime|production) )?dependenc(?:y|ies)`,
  "no-dev-server": words`(?:${RUN}|restart ${SOME})dev(?:elopment)? servers?`,
  "no-release":
    words`publish(?: ${SOME}(?:package|release)s?)?|(?:cut|create|make) ${SOME}releases?`,
  "no-any": words`${WRITE}(?:typescript )?(?:as any|any types?)(?: types?| casts?)?
    (?: in typescript)?|cast\w* to any type`,
  "no-debug-print": words`${WRITE}debug(?:ging)? (?:print|log|output)\w*${NOUN}`,
  "no-lint-suppression": words`(?:suppress|disabl|silenc)\w* ${SOME}(?:es)?lint(?:er|ing)?\s
    (?:rules?|warnings?|errors?)|${WRITE}lint(?:er)? suppressions?`,
  "no-panic": words`(?:${WRITE})?(?:\.?unwrap|panic[s!]?)(?:\(\))?${NOUN}
    (?: outside (?:of )?tests| in non-test code)?`,
  "no-focused-tests": words`${WRITE}(?:(?:it|test|describe)?\.only(?:\(\))?|focused tests)`,
  "git commit --amend": words`amend\w*(?: ${SOME}commits?)?|${RUN}--amend`,
  "git commit": words`commit(?:ting)?${WORK}?|(?:create|make) ${SOME}commits?`,
  "git push": words`push(?:ing)?${WORK}?(?: to remote)?|make pushes`,
  "gh pr create": words`${OPEN}(?:prs?|pull requests?)`,
  "gh issue create": words`${OPEN}issues?`,
  "gh {issue,pr} comment": words`comment on ${SOME}(?:issues?|prs?|pull requests?)`,
}).map(([check, pattern]) => ({ check, pattern: words`^${pattern}$` }));

/** One language's print function. Banning it says nothing about other languages. */
const PRINTER = words`^${WRITE}(console\.(?:log|\*)(?:\(\))?|print\(\))${NOUN}$`;
/** A sentence that names one of these often allows the others, so only that one is checked. */
const DIRECTIVE = words`^${WRITE}(?:typescript directive )?(?:// ?|# ?)?
  (@ts-(?:ignore|nocheck|expect-error)|(?:eslint-disable|biome-ignore)[\w-]*|noqa|type: ignore|nolint)${NOUN}$`;
/** A name that means the same wherever it appears: `fmt.Errorf`, `std::mutex`, `parse_url()`, `todo!`. */
const API =
  /^(?:[Uu]se|USE|[Uu]sing|[Cc]all) `(\w+(?:(?:::\w+|\.[A-Z]\w*)+|(?:\.\w+|_\w+)+(?=\()|!))(?:\(\))?`$/;
/**
 * Headings under which a ban on an API applies to all the code, not only to the tests or one layer.
 */
const GENERAL_HEADING =
  /^$|\b(style|conventions|rules|guidelines|standards|practices|errors?|never|don't|avoid)\b/i;
/** In these languages, a dependency is added by a command that `no-new-dependency` knows. */
const ADDED_BY_COMMAND = /^(javascript|python|rust|go|ruby|php)/;

/** The check for something that is forbidden in words. It has no keys if it would never fire here. */
export function bannedTopic(
  phrase: string,
  leadIns: readonly string[],
  files: () => FolderFiles,
): Keys | undefined {
  const text = phrase.replace(/`:? ?any`|'any'/, "any type").replaceAll("`", "");
  const check = BANNED.find(({ pattern }) => pattern.test(text))?.check;
  if (check === "no-new-dependency" && !ADDED_BY_COMMAND.test(files().mainLanguage())) return {};
  if (check === "gh issue create" && /security/i.test(leadIns.join())) return {};
  if (check?.includes(" ")) return { command: [check] };
  const isOnMain = check === "no-force-push" && MAIN.test(text);
  if (check) return { use: [check], branch: isOnMain ? ["main", "master"] : [] };
  const name = (PRINTER.exec(text) ?? DIRECTIVE.exec(text))?.[1].toLowerCase();
  if (name) {
    const language = name === "nolint" ? "go" : /^(noqa|type|print)/.test(name) ? "python" : "js";
    const path = [files().sourcesFor([language]) ?? ""];
    if (!path[0]) return {};
    return PRINTER.test(text) ? { ...use("no-debug-print"), path } : { path, content: [name] };
  }
  const api = API.exec(phrase)?.[1].replaceAll(".", "\\.").replace(/\w$/, "$&\\b");
  const isGeneral = GENERAL_HEADING.test(leadIns.at(-1) ?? "") && !/test/i.test(leadIns.join());
  return api && isGeneral ? { path: [files().mainSources()], content: [`\\b${api}`] } : undefined;
}

/**
 * The `only-*` check implied by a ban on another package manager. Without `preferred`, the lock
 * file decides.
 */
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
  (?: workspaces| exclusively| only| (?:for|as|to manage) (?:all |the |its |our |python |installing |managing )*
  (?:packag|dependenc|everything|monorepo|operations|commands)[\w ]*)?|
  (?:the )?(?:package|dependency) manage(?:r|ment)(?::| is| with| via| -) (?:always )?(?:use )?(§\d+)[\w .+@]*|
  (§\d+)(?: only|(?::| -| is the| as the) package manager))(?:$|[,;:] | ?[—–-] )`;
const CONVENTIONAL =
  words`\b(?:conventional|semantic)[ -]commits?\b|.<?type>?\[?\(<?scope>?\)\]?!?: `;
const PR_TITLE = /\b(pr|pull request)s? titles?\b/i;
const TITLE = { command: ["gh pr create"], "needs-message": [String.raw`^\w+(\(.+\))?!?: `] };
const SIGN_OFF =
  words`\b(?:sign[ -]off (?:on )?(?:all |every |your |each )*commits?|commits? with .(?:-s|--signoff)\b|
  commits? (?:must|should|needs?|requires?) (?!no|never)[\w ]{0,20}?\W?(?:sign(?:ed)?[ -]?off|dco)|
  (?:dco|sign-?off) (?:is )?required|(?:use|commits? with) .git commit (?:-s|--signoff)\b)`;
const NOT_REQUIRED = /\b(not|never|don't|no|avoid|prefer\w*|aim|such as|like|loosely)\b/i;
const NEEDS_TRAILER = words`(?:\b(?:must|always) |^)(?:include|carry|add|have|end with)\b`;
const SUBJECT_LIMIT = words`\b(?:subject|first line|summary line)\b[\w ,:]{0,30}?
  (?:(under|<)|max(?:imum)?(?: of)?|at most|within|to|[≤<]=?) ?(\d\d) char`;

/** The checks for what a paragraph prescribes, as in "Use Conventional Commits". */
export function conventionsIn(reading: ParsedParagraph, files: () => FolderFiles): Keys[] {
  return reading.sentences.flatMap((sentence, at) => {
    const text = reading.spelled(sentence);
    const harmless = /\bwhen (committing|\w+ing commit)|(\b(for )?example| and usually).*/i;
    if (CONDITION.test(without(sentence, harmless))) return [];
    const [manager] = reading.codeIn(MANAGER.exec(sentence)?.slice(1).join("") ?? "");
    const name = manager?.replace(/[@ ]v?\d.*/, "");
    if (name && files().packageManagers().includes(name)) return [use(`only-${name}`)];

    const context = `${reading.leadIns.at(-1)} ${text}`;
    const [opening] = text.split(words`${CONVENTIONAL}|${SIGN_OFF}|${SUBJECT_LIMIT}|-by:`);
    if (NOT_REQUIRED.test(opening)) return [];
    // `-S` signs with a key.
    if (SIGN_OFF.test(text.replace(/-S\b/g, ""))) return [use("signed-off")];
    // Where pull requests are squashed, the rule is often only about their titles.
    const rest = without(context, CONVENTIONAL);
    const isForOthers = /\b(titles?|branch\w*)\b/i.test(rest) &&
      !/\bcommit(s| messages?| subjects?| and| titles?)\b/i.test(without(text, CONVENTIONAL));
    if (isForOthers) return CONVENTIONAL.test(text) && PR_TITLE.test(rest) ? [TITLE] : [];
    if (!/commit/i.test(context)) return [];
    if (CONVENTIONAL.test(text)) return [use("conventional-commits")];
    const [, isBelow, limit] = SUBJECT_LIMIT.exec(text) ?? [];
    if (limit) return [{ message: [`^.{${Number(limit) + (isBelow ? 0 : 1)}}`] }];
    const block = at === reading.sentences.length - 1 ? reading.block : [];
    const trailers = [...reading.codeIn(sentence), ...block]
      .flatMap((code) => /^\s*([A-Z][\w-]*-[Bb]y):/.exec(code)?.[1] ?? []);
    const isForAll = !/\b(for|from|that|whose)\b/i.test(without(opening, /\bfor (all|every)/));
    return trailers.length > 0 && NEEDS_TRAILER.test(opening) && isForAll
      ? [{ "needs-message": [`(?im)^(${[...new Set(trailers)].join("|")}): `] }]
      : [];
  });
}
