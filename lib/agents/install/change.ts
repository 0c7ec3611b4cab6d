// Changes agents' settings files as one transaction. For each file, installs.json keeps a receipt
// with what `uninstall` needs to undo the change.
import { dirname } from "@std/path/posix/dirname";
import { requireHome, type Workspace } from "../../project/workspace.ts";
import { replaceFiles, runChange } from "../../store/atomic.ts";
import { FORMAT, readDocument } from "../../store/document.ts";
import { BeeError, causeOf } from "../../util/errors.ts";
import { listFolder, readFile, realPath, stat } from "../../util/files.ts";
import { dig, isStringList, type JsonObject } from "../../util/json.ts";
import { ancestors, pathInside } from "../../util/paths.ts";
import { firstUndecodableLine, safeJson } from "../../util/text.ts";
import type { Agent } from "../agent.ts";
import type { Level } from "../setup.ts";
import { requireSettingsFile } from "./places.ts";

/** An agent's file before the change. */
export interface Before {
  file: string;
  text: string | undefined;
  /**
   * What an uninstall must leave in the file (`kept`), the folders created for it, and when bee
   * changed it.
   */
  receipt: JsonObject | undefined;
}

/** The file after the change. An undefined `text` or `receipt` deletes it. */
export interface After extends Omit<Before, "file"> {
  /** Manual instructions, shown if the file cannot be written. */
  byHand: string;
}

function receiptFile(home: string): string {
  return `${home}/installs.json`;
}

/** When `hook install` last changed a file, if that is known. */
export function installedAt({ home }: Workspace, file: string): string | undefined {
  try {
    const time = home && dig(readDocument(receiptFile(home)), "files", file, "installedAt");
    return typeof time === "string" ? time : undefined;
  } catch {
    // `doctor` reports the damage.
    return undefined;
  }
}

/** Replaces each agent's file with what its `edit` returns. */
export async function changeFiles<T extends After>(
  workspace: Workspace,
  level: Level,
  dryRun: boolean,
  edits: readonly { agent: Agent; edit(before: Before): T }[],
): Promise<(T & { agent: Agent; file: string; changed: boolean })[]> {
  const home = requireHome(workspace);
  return await runChange(home, dryRun, () => {
    const stored = readDocument(receiptFile(home)) ?? {};
    const receipts = { ...stored.files as Record<string, JsonObject | undefined> };
    const results = edits.map(({ agent, edit }) => {
      const file = requireSettingsFile(workspace, agent, level);
      if (level === "project" && !pathInside(workspace.project.root, realPath(file))) {
        throw new BeeError(
          "bad_input",
          `${file} links out of the repository: install without --project.`,
        );
      }
      const text = readText(file);
      const after = edit({ file, text, receipt: receipts[file] });
      receipts[file] = after.receipt;
      return { ...after, agent, file, changed: after.text !== text };
    });
    if (dryRun) return results;
    const changed = results.filter(({ changed }) => changed);
    const texts = new Map(changed.map(({ file, text }) => [file, text]));
    if (JSON.stringify(receipts) !== JSON.stringify(stored.files ?? {})) {
      const document = { version: FORMAT, ...stored, files: receipts };
      texts.set(receiptFile(home), `${safeJson(document, 2)}\n`);
    }
    for (const { file, byHand } of changed) requireWritable(file, byHand);
    replaceFiles(home, texts);
    for (const [file, text] of texts) {
      if (text === undefined) removeEmpty(dig(stored.files, file, "madeFolders"));
    }
    return results;
  });
}

/** Dotfile managers such as home-manager link settings into a store that cannot be written. */
function requireWritable(file: string, byHand: string): void {
  const real = realPath(file);
  const dir = ancestors(dirname(real)).find((folder) => stat(folder));
  try {
    Deno.removeSync(Deno.makeTempFileSync({ dir }));
  } catch (error) {
    const cause = causeOf(error).replace(/ \(os error.*/s, "").toLowerCase();
    const subject = real === file ? file : `${file} is a link to ${real}, which`;
    throw new BeeError(
      "io",
      `${subject} cannot be written: ${cause}. Nothing was changed.\n${byHand}`,
    );
  }
}

/** Removes the empty folders that install made, or a later install would think the agent is here. */
function removeEmpty(folders: unknown): void {
  for (const folder of isStringList(folders) ? folders : []) {
    if (stat(folder, false)?.isDirectory && listFolder(folder).length === 0) {
      Deno.removeSync(folder);
    }
  }
}

function readText(file: string): string | undefined {
  if (!stat(file)) return undefined;
  const bytes = readFile(file);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const where = `${file}:${firstUndecodableLine(bytes)}`;
    throw new BeeError(
      "damaged_file",
      `${where}: It is not UTF-8, so it was left alone. Save it as UTF-8.`,
    );
  }
}
