// Lets the user change a text in their own editor.
import { plainText } from "../match/edits/change.ts";
import { env } from "../project/workspace.ts";
import { asBeeError, BeeError } from "../util/errors.ts";
import { makeTemp, removeFile } from "../util/files.ts";
import { host } from "../util/host.ts";
import { decodeText } from "../util/text.ts";

/** The command of `$VISUAL` or `$EDITOR`, if there is a terminal for it to run on. */
export function chosenEditor(): string | undefined {
  if (!host().stdin.isTerminal() || !host().stdout.isTerminal()) return undefined;
  return env("VISUAL") || env("EDITOR") || undefined;
}

/** Opens a text in an editor and hands the result to `save`. If that fails, the file is kept. */
export async function withEditedText<T>(
  editor: string,
  text: string,
  save: (text: string) => Promise<T>,
): Promise<T> {
  const file = makeTemp(() => Deno.makeTempFileSync({ prefix: "bee-", suffix: ".md" }));
  Deno.writeTextFileSync(file, `${text}\n`);
  try {
    // As in git, the variable holds a shell command, such as `code --wait`.
    const [program, ...args] = Deno.build.os === "windows"
      ? ["cmd", "/c", editor, file]
      : ["sh", "-c", `${editor} "$1"`, "sh", file];
    const { Command } = host();
    const { code } = await new Command(program, { args }).spawn().status;
    if (code !== 0) throw new BeeError("io", `The editor '${editor}' exited with ${code}.`);
    const saved = await save(plainText(decodeText(Deno.readFileSync(file))).trim());
    removeFile(file);
    return saved;
  } catch (error) {
    const { code, message } = asBeeError(error);
    throw new BeeError(code, `${message}\nNothing was changed. Your text is in ${file}`);
  }
}
