// `bee completions`: the scripts for each shell, and the completions that they ask for.
import { type Command, defineCommand, flagsOf } from "../cli/command.ts";
import { type Flag, flagNamed } from "../cli/flags.ts";
import type { Collection } from "../model/item.ts";
import type { Workspace } from "../project/workspace.ts";
import { openRuleSet } from "../rules/direct_loader.ts";
import { Catalog } from "../store/catalog.ts";
import { opening } from "./common/phrases.ts";

/** A word to complete to, and its description. */
type Completion = [word: string, meaning?: string];

/** A list of words, or "files" to let the shell complete file names. */
export type Completions = Completion[] | "files";

/** The completions for the last of the words that follow `bee`. */
export function complete(
  commands: readonly Command[],
  words: readonly string[],
  workspace: Workspace,
): Completions {
  const typed = words.at(-1) ?? "";
  const before = words.slice(0, -1);
  if (before[0] === "help") before.shift();
  if (before[0] === "hook" && before[1] === "rule") before.shift();
  const command = commands.find(({ name }) => `${before.join(" ")} `.startsWith(`${name} `));
  const offers = command
    ? completeArguments(command, before.slice(command.name.split(" ").length), typed, workspace)
    : completeNames(commands, before, typed);
  return offers === "files" ? offers : offers.filter(([word]) => word.startsWith(typed));
}

function completeNames(
  commands: readonly Command[],
  before: string[],
  typed: string,
): Completion[] {
  if (typed.startsWith("-")) return before.length > 0 ? [["--help"]] : [["--help"], ["--version"]];
  const offers = new Map<string, string | undefined>();
  for (const { name, summary } of commands) {
    const path = name.split(" ");
    if (!before.every((word, at) => word === path[at])) continue;
    offers.set(path[before.length], path.length === before.length + 1 ? summary : undefined);
  }
  if (before.join(" ") === "hook") offers.set("rule", undefined);
  return [...offers];
}

function completeArguments(
  command: Command,
  before: string[],
  typed: string,
  workspace: Workspace,
): Completions {
  const flags = flagsOf(command);
  const pending = flagNamed(flags, before.at(-1));
  if (pending?.value) return completeValues(pending, "");
  const [name] = typed.split("=");
  const inline = name !== typed && flagNamed(flags, name);
  if (inline) return completeValues(inline, `${name}=`);
  if (typed.startsWith("-")) {
    return Object.entries<Flag>({ ...flags, help: { help: "show this command's help" } })
      .filter(([name, { repeats }]) => repeats || !before.includes(`--${name}`))
      .map(([name, { help }]) => [`--${name}`, help]);
  }
  const operands = before.filter((word, at) =>
    !word.startsWith("-") && !flagNamed(flags, before[at - 1])?.value
  );
  const [usage, , most] = command.operands ?? ["", 0, 0];
  if (operands.length >= most) return [];
  if (command.suggest) return command.suggest(operands).map((word) => [word]);
  if (usage.includes("<id>")) {
    return completeIds(command, workspace).filter(([id]) => !operands.includes(id));
  }
  return usage.includes("FILE") ? "files" : [];
}

function completeValues({ value, choices = [] }: Flag, prefix: string): Completions {
  return value === "FILE" || value === "FOLDER" || value === "GLOB"
    ? "files"
    : choices.map((choice) => [prefix + choice]);
}

function completeIds({ name }: Command, workspace: Workspace): Completion[] {
  const collections: Collection[] = name.startsWith("rule ")
    ? ["rules"]
    : name.startsWith("memory ")
    ? ["notes"]
    : ["rules", "notes"];
  const catalog = new Catalog(workspace);
  const takesFollowed = name !== "rule rm" && name !== "rule edit";
  return collections.flatMap<{ id: string; text: string }>((collection) =>
    collection === "rules" && takesFollowed
      ? openRuleSet(catalog).rules()
      : catalog.items(collection)
  )
    .map(({ id, text }) => [id, opening(text)]);
}

// Each script calls bee on every Tab, so completions stay correct when bee or the store changes.
// bee prints one word per line, with its description after a tab, or the single line `:files`.
const SCRIPTS: Record<string, string> = {
  bash: `_bee() {
  local word words=() line
  # bash makes three words of --flag=value.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ $word == = ]] && words+=("")
  COMPREPLY=()
  while IFS= read -r line; do
    if [[ $line == :files ]]; then
      compopt -o default 2>/dev/null
    else
      COMPREPLY+=("\${line%%$'\\t'*}")
    fi
  done < <(bee completions --offer -- "\${words[@]}" 2>/dev/null)
}
complete -F _bee bee`,

  zsh: `#compdef bee
_bee() {
  local -a offers
  offers=(\${(f)"$(bee completions --offer -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $offers == :files ]]; then
    compset -P '--*='
    _files
  else
    offers=("\${(@)offers/$'\\t'/:}")
    _describe bee offers
  fi
}
# As a file in $fpath, this is itself the first call.
if [[ $funcstack[1] == _bee ]]; then _bee "$@"; else compdef _bee bee; fi`,

  fish: `function __bee_offers
  set -l words (commandline -opc)
  set -l typed (commandline -ct)
  set -l offers (bee completions --offer -- $words[2..] "$typed" 2>/dev/null)
  if test "$offers" = :files
    __fish_complete_path "$typed"
  else
    string join \\n -- $offers
  end
end
complete -c bee -f -a '(__bee_offers)'`,
};

const SHELLS = Object.keys(SCRIPTS);

/** `bee completions`, which takes the commands lazily because it is one of them. */
export function completionsCommand(commands: () => readonly Command[]): Command {
  return defineCommand({
    name: "completions",
    summary: "Print a shell completion script",
    operands: [SHELLS.join("|"), 1, Infinity],
    flags: { offer: { help: "used by the script: complete the last word after --" } },
    raw: true,
    example: `eval "$(bee completions bash)"`,
    suggest: (before) => before.length === 0 ? SHELLS : [],
    run(args, workspace) {
      let lines: string[];
      if (args.flags.offer) {
        const offers = complete(commands(), args.operands, workspace);
        lines = offers === "files"
          ? [":files"]
          : offers.map((offer) => offer.filter(Boolean).join("\t"));
      } else {
        const shell = args.operands.join(" ");
        if (!SHELLS.includes(shell)) {
          throw args.usageError(`The shell must be one of ${SHELLS.join(", ")}, not '${shell}'.`);
        }
        lines = SCRIPTS[shell].split("\n");
      }
      return { data: {}, show: (screen) => lines.forEach((line) => screen.line(line)) };
    },
  });
}
