// Finds the commands that a paragraph says to run, and when.
import {
  CLAUSE_END,
  CODE_LIST,
  CONDITION,
  LABEL,
  NARROWING,
  QUALIFIER,
  type Reading,
  without,
  words,
} from "./clauses.ts";
import { LANGUAGE_NAMES } from "./path_globs.ts";

/** When something must run. */
interface Timing {
  /** The values of the key `before`. */
  before: string[];
  /** The quoted paths, or the language, of the changes that call for it. */
  paths: string[];
  language?: string;
}

/** A command that must run. */
export interface Obligation extends Timing {
  /** Alternatives, as the file quotes them. */
  commands: string[];
  mustPass: boolean;
}

const SOME = "(?:(?:a|an|any|all|the|each|every|your|new|of) )*";
const CHANGES = words`${SOME}(?:(?:source )?code |source |file )?
  (?:changes?|edits?|modifications?|code|work|files?|tasks?|features?|implementation|anything)`;
const DONE = "(?:done|complete|finished|ready)";

/** The words after "before", and the values of the key `before`. */
const CHECKPOINTS: readonly [RegExp, ...string[]][] = [
  [words`(?:making |creating )?${SOME}commit(?:s|ting|ing)?`, "git commit"],
  [words`${SOME}push(?:ing)?`, "git push"],
  [
    words`(?:(?:open|creat|submitt?|rais|send|mak|updat)(?:e|ing)? (?:or \w+ )?)?${SOME}(?:prs?|pull requests?)|
      requesting (?:a )?review`,
    "gh pr create",
  ],
  [
    words`(?:submit(?:ting)?|sending)(?: ${CHANGES})? for review|submit(?:ting)?|submission`,
    "git push",
    "gh pr create",
  ],
  [
    words`(?:consider|mark|declar|call|claim|report)\w* (?:${CHANGES} |it )?(?:as |is )?${DONE}|
      (?:finish|complet|finaliz|conclud|end)(?:e|ing|ion)?(?: up| ${SOME}turn)?|hand(?:ing)?[ -]?(?:off|back)|
      returning (?:control )?to the user`,
    "finish",
  ],
];
const CHECKPOINT = words`(?:you )?${CHECKPOINTS.map(([{ source }]) => source).join("|")}`;
/** The changed files: all, some paths, or those of a language. */
const CHANGED =
  words`(?:${CHANGES} (?:to|in|under) )?${SOME}(?:files? (?:in|under) )?(?<paths>${CODE_LIST})(?: files?| changes)?|
  (?:${CHANGES} to )?${SOME}(?<language>${LANGUAGE_NAMES}) (?:code changes|code|files?|changes?)|
  ${CHANGES}`;
/** Any other word after the timing would narrow it, as in "before committing migrations". */
const END =
  "(?=$|[,:;]| ?[—–]| (?:-|§|(?:to|and|or|so|with|using|via|by|run|always|you|make|ensure|must)\\b))";
const BEFORE =
  words`\b(?:before|prior to) (?:[\w ]{1,40} or )??(?<when>${CHECKPOINT}(?:(?:,? or |,? and |, | ?/ ?)(?:before )?${CHECKPOINT}){0,4})
  (?: ${CHANGED})?${END}`;
const AFTER = words`\b(?:(?:after|when|whenever|once|if)(?: you(?:'ve| have)?)?(?: finish(?:ed)?)?
  (?: (?:mak|made|edit|modif|chang|updat|touch|writ|complet|finish|implement)\w*)? (?!the files?${END})${CHANGED}|
  after editing|(?:when|once)(?: you are| you're| you have)? ${DONE}|at the end of ${CHANGES}|
  (?:to |^)(?:verify|validate) (?:your |all )?changes)${END}`;
/** Titles of checklists and double negatives, in plainer words. */
const REWORDINGS: readonly [RegExp, string][] = [
  [words`\b(?:pre-?)?(commit|push|pr|pull request|submission) checklist\b`, "before $1:"],
  [
    words`\bpre-?(commit|push|pr|submit) (?:checks|requirements|steps|validation|verification|workflow)\b`,
    "before $1:",
  ],
  [
    words`\bdefinition of done\b|\b(?:task )?completion (?:checklist|requirements)\b`,
    "before finishing:",
  ],
  [
    words`\b(?:never|do not|don't) (commit|push)(?: ${CHANGES})? without (?:first )?running\b`,
    "before $1, run",
  ],
  [words`^pre-(commit|push):(?= run)`, "before $1:"],
  [words`^(?:all |every )?(?:prs?|pull requests?) (?=must pass)`, "before a pr, "],
  [
    words`^(?:all |every )?(?:changes?|code|commits?) (?=must pass(?!.* before))`,
    "before committing, ",
  ],
  [words`^always (?=§)`, "run "],
  [words`\b(?:never|do not|don't) (?:skip|forget to run)\b`, "run"],
];

const INSTRUCTION = words`^(?:(?:always|you|must|should|also|then|and|first|finally) )*
  (?:(?:re-?)?run|execute|use|format|lint|test|type-?check|check|verify|validate|build|regenerate|fix|
  ensure|make sure|confirm|by running)\b|
  \b(?:must|should) (?:all |always )?(?:pass|succeed|be (?:run|formatted|linted))\b`;
/** An item of a checklist needs no verb. */
const ITEM = words`^(?:[\w -]{1,30}(?::| with| via| such as) )?§|^[\w ,]{1,40} pass(?:es)?\b`;
/** These say that something else runs the command, or that it need not run. */
const NOT_ASKED =
  words`\b(?:automatic\w*|hooks?|husky|ci (?:runs|will)|no need|not|never|don't|offer|ask|
  relevant|affected|targeted|specific|appropriate|related|narrowest|focused|one of|either|whichever)\b`;
/** Purposes and other words that narrow nothing. */
const HARMLESS =
  words`\b(?:to (?:auto-?)?(?:apply|avoid|build|catch|check|compile|confirm|ensure|fix|
  format|generate|keep|lint|make|match|prevent|rebuild|refresh|regenerate|see|sync|test|update|validate|verify)\b|so |because |which |
  for (?:\w+ )?(?:lint|format|type|style|errors|code quality)).*?(?=,? (?:and|or|then) (?:run )?§|[,:]|$)|
  \b(?:from|at|in) the (?:\w+ )?root(?: directory)?|\bon (?:the |all )?(?:changed|modified) files|
  \bat (?:a )?minimum|\bat least(?: once)?|
  (?<=sure |verify |confirm )that|\bneeds? to|
  \bwithout (?:any )?(?:errors|warnings)|,? (?:not|instead of|rather than) §\d+|
  ,? and §\d+ (?:when|if|for) .*`;
/** For such a command, "after a change" means a change to its inputs, which the sentence leaves out. */
const GENERATOR = /gen(erate)?\b|migrat|\b(db|docs?|schema|protos?|sync|i18n|snapshots?)\b/;
const MUST_PASS = /\b(pass(es|ing)?|succeeds?|(no|zero|without) (errors|warnings))\b/i;

/** Tasks that sentences name in words, and how the file's command for each ends. */
const TASKS: readonly [RegExp, RegExp][] = [
  [/\btests?( suite)?\b/i, /(^| )(tests?|pytest|rspec)$/],
  [/\blint(er|ers|ing)?\b/i, / (lint|clippy)$|\bruff check$|^golangci-lint run$/],
  [/\bformat(ter|ting)?\b/i, / (format|fmt)$/],
  [/\btype[ -]?check(s|er|ing)?\b/i, /(^| )(type-?check|check-types|mypy|pyright)$/],
];
/** The other words that such a sentence may have. */
const AROUND_TASKS =
  words`\b(?:always|you|must|should|run|ensure|make sure|the|your|all|full|existing|and|code|
  checks?|pass(?:es)?|locally)\b|,`;
const MAX_COMMANDS = 6;

/** What a paragraph says to run. `shown` are the commands that its file quotes. */
export function obligationsIn(reading: Reading, shown: readonly string[]): Obligation[] {
  const { sentences, leadIns, block, codeIn } = reading;
  const inherited = inheritedTiming(reading);
  const entry = /^(?:[\w ]{1,30}: )?(§\d+)(?:$|[:;] | ?[—–]| --? )/.exec(sentences[0] ?? "")?.[1] ??
    "";
  return sentences.flatMap((sentence, at) => {
    const [label = ""] = LABEL.exec(sentence) ?? [];
    const { timing: own, rest } = takeTiming(sentence, reading);
    const introducesBlock = block.length > 0 && at === sentences.length - 1;
    const timing = own ?? (at === 0 || introducesBlock ? inherited : undefined);
    if (!timing || !sentence || (NARROWING.test(label) && rest.startsWith(label))) return [];

    const isItem = !own;
    const main = instructionIn(rest, {
      isItem,
      isEntry: isItem && at === 0 && !!entry,
      introducesBlock,
    });
    if (main === undefined) return [];
    const quoted = codeIn(main.includes("§") ? main : entry);
    const steps = quoted.length > 0
      ? (/§\d+,? or |\bor (run )?§|\d ?\/ ?§/i.test(main) ? [quoted] : quoted.map((code) => [code]))
      : introducesBlock
      ? commandsOf(block).map((code) => [code])
      : tasksIn(main, shown);
    const mustPass = [sentence, own ? "" : leadIns.at(-1) ?? ""].some((text) =>
      MUST_PASS.test(text)
    );
    if (steps.length > MAX_COMMANDS) return [];
    const isAfterAnyChange = timing.before.length + timing.paths.length === 0 && !timing.language;
    return steps.filter(([code]) => !isAfterAnyChange || !GENERATOR.test(code))
      .map((commands) => ({ ...timing, commands, mustPass }));
  });
}

/** The clause that says what to run; undefined if there is none, or if something qualifies it. */
function instructionIn(
  sentence: string,
  { isItem, isEntry, introducesBlock }: Record<"isItem" | "isEntry" | "introducesBlock", boolean>,
): string | undefined {
  const clauses = without(sentence, HARMLESS).split(CLAUSE_END);
  const found = clauses.findIndex((clause) =>
    INSTRUCTION.test(clause) || INSTRUCTION.test(clause.replace(LABEL, ""))
  );
  // An entry starts with its command, as in "`make vet` - finds mistakes in the code".
  const index = isEntry ? 0 : Math.max(0, found);
  const [main, next = ""] = [clauses[index], clauses[index + 1]];
  const isAsked = found >= 0 || (isItem ? ITEM : /^§\d+(,| and|$| pass)/).test(main) ||
    introducesBlock && !main.includes("§") && !/^(or|alternativ)/i.test(main);
  const others = isEntry ? clauses.slice(1) : clauses.slice(0, index);
  const isQualified = QUALIFIER.test(main) || NOT_ASKED.test(main) ||
    /^(only|unless|except|if|when|for)\b/i.test(next) ||
    others.some((clause) => CONDITION.test(clause) || /\b(only|for)\b/i.test(clause));
  if (!isAsked || isQualified) return undefined;
  return !main.includes("§") && /^(run )?§/i.test(next) ? next : main;
}

/** The timing that a sentence states, and the sentence without it. */
function takeTiming(sentence: string, { codeIn }: Reading): { timing?: Timing; rest: string } {
  const text = REWORDINGS.reduce((text, [usual, plain]) => text.replace(usual, plain), sentence);
  const [before, after] = [BEFORE.exec(text), AFTER.exec(text)];
  if (!before && !after) return { rest: sentence };
  const named = { ...before?.groups };
  const { paths = named.paths ?? "", language = named.language } = after?.groups ?? {};
  const checkpoints = (named.when ?? "").split(/,| or | and |\//).flatMap((part) =>
    CHECKPOINTS.find(([pattern]) => pattern.test(part))?.slice(1) as string[] ?? []
  );
  const rest = text.replace(before?.[0] ?? "", "").replace(after?.[0] ?? "", "");
  return {
    timing: { before: [...new Set(checkpoints)], paths: codeIn(paths), language },
    rest: without(rest, /^[ ,:]*and\b/i).replace(/:( ?:)+/g, ":").replace(/[:,]$/, ""),
  };
}

/** The timing of the nearest lead-in that has one, unless it or a nearer one is qualified. */
function inheritedTiming(reading: Reading): Timing | undefined {
  for (const leadIn of reading.leadIns.toReversed()) {
    const { timing, rest } = takeTiming(leadIn, reading);
    const left = without(rest, HARMLESS);
    if (QUALIFIER.test(left) || NOT_ASKED.test(left) || left.includes("§")) return undefined;
    if (timing) return timing;
  }
  return undefined;
}

/** The commands of a code block, without those that a comment qualifies. */
function commandsOf(block: readonly string[]): string[] {
  let heading = "";
  return block.flatMap((line) => {
    const [, code, comment = ""] = /^\s*(?:\$ )?(.*?)(?:(?:^|\s)#(.*))?$/.exec(line) ?? ["", ""];
    if (code === "") heading = comment;
    const remark = without(`${heading}, ${comment}`, HARMLESS);
    const isQualified = CONDITION.test(remark) ||
      /\b(or|for|only|after|specific|single)\b/i.test(remark);
    return code.trim() === "" || isQualified ? [] : [code.trim()];
  }).flatMap((code, at, all) =>
    // A line that only changes the folder holds for the lines after it.
    all.slice(0, at + 1).some((line) => /^cd \S+$/.test(line)) ? [] : [code]
  );
}

/** For "Run the tests", the commands that the file gives for that. */
function tasksIn(clause: string, shown: readonly string[]): string[][] {
  const unknown = [LABEL, ...TASKS.map(([name]) => name), AROUND_TASKS].reduce(without, clause);
  if (unknown !== "") return [];
  return TASKS.filter(([name]) => name.test(clause)).map(([, ending]) =>
    shown.filter((code) =>
      ending.test(code.replace(/( -[\w=-]+| \.\S*)+$/, "")) && !/&&|--watch/.test(code)
    )
  ).filter((commands) => commands.length > 0 && commands.length <= MAX_COMMANDS);
}
