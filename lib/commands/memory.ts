// `bee memory add`, `list`, `search`, `edit` and `rm`.
import {
  type Command,
  defineCommand,
  LAYER_FILTER_FLAGS,
  LAYER_FLAGS,
  NEW_LAYER_FLAG,
  NEW_TEXT_FLAG,
  PATH_FLAG,
  type Result,
} from "../cli/command.ts";
import type { Screen } from "../cli/screen.ts";
import { newestFirst, type Note } from "../model/item.ts";
import type { Layer } from "../model/layers.ts";
import { searchItems } from "../notes/rank.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Warned } from "../store/transaction.ts";
import {
  addItem,
  changeItems,
  findAll,
  listItems,
  removeItems,
  storedPaths,
} from "./common/items.ts";
import { audience, showEach, showIfShared } from "./common/phrases.ts";
import { globWarnings } from "./common/warnings.ts";

/** The fields of a note that a user chooses. */
export interface NoteFields {
  /** The fact. */
  text: string;
  /** Globs of the files that the note is about. */
  paths?: string[];
  /** `project` by default. */
  layer?: Layer;
}

/** Adds a note. If its layer has the same text and paths already, returns that note. */
export async function addNote(
  workspace: Workspace,
  { text, paths = [], layer = "project" }: NoteFields,
): Promise<{ note: Note; created: boolean } & Warned> {
  const fields = { text: text.trim(), paths: storedPaths(paths) };
  const { item: note, created, warnings } = await addItem(workspace, "notes", layer, fields);
  return { note, created, warnings: [...warnings, ...globWarnings(workspace, [note])] };
}

/** The notes of every layer, or of one, newest first. */
export function listNotes(workspace: Workspace, layer?: Layer): { notes: Note[] } {
  return { notes: newestFirst(listItems(workspace, "notes", layer)) };
}

/** The notes that share a word with a query, ranked as they are for a prompt. */
export function searchNotes(workspace: Workspace, query: string): { notes: Note[] } {
  return { notes: searchItems(listItems(workspace, "notes"), query) };
}

/** Changes a note. New paths replace the old, and an empty list removes them. */
export async function editNote(
  workspace: Workspace,
  id: string,
  { text, paths, layer }: Partial<NoteFields>,
): Promise<{ note: Note } & Warned> {
  const changes = { text: text?.trim(), paths: paths && storedPaths(paths), layer };
  const { items, warnings } = await changeItems(workspace, "notes", [id], () => changes);
  return { note: items[0], warnings: [...warnings, ...globWarnings(workspace, items)] };
}

/** Removes notes by id, and returns them. */
export async function removeNotes(
  workspace: Workspace,
  ids: readonly string[],
): Promise<{ notes: Note[] } & Warned> {
  const { items, warnings } = await removeItems(
    workspace,
    "notes",
    (catalog) => findAll(catalog, "notes", ids),
  );
  return { notes: items, warnings };
}

function listing(data: { notes: Note[] }, none: string): Result {
  return {
    data,
    show(screen) {
      if (data.notes.length === 0) return screen.say(none);
      screen.table({
        head: ["id", "added", "layer", "paths", "author", "text"],
        optional: ["author", "added"],
        rows: data.notes.map(({ id, createdAt, layer, paths, author, text }) => [
          id,
          createdAt.slice(0, 10),
          layer,
          paths.join(","),
          author,
          text,
        ]),
      });
    },
  };
}

const add = defineCommand({
  name: "memory add",
  summary: "Add a note: a fact that the agent should know",
  operands: ["<text>", 1, 1],
  flags: { path: PATH_FLAG, ...LAYER_FLAGS },
  example: `bee memory add "Staging uses port 5433." --shared`,
  async run(args, workspace) {
    const fields = { text: args.operands[0], paths: args.flags.path, layer: args.layer() };
    const data = await addNote(workspace, fields);
    const { id, layer } = data.note;
    return {
      data,
      show(screen) {
        screen.say(data.created ? `Added note ${id}.` : `Note ${id} already exists.`);
        screen.say(audience(layer, workspace), "dim");
      },
    };
  },
});

const list = defineCommand({
  name: "memory list",
  summary: "List the notes, newest first",
  flags: LAYER_FILTER_FLAGS,
  example: "bee memory list",
  run: (args, workspace) =>
    listing(
      listNotes(workspace, args.layer()),
      'No notes yet. Add one: bee memory add "<text>"',
    ),
});

const search = defineCommand({
  name: "memory search",
  summary: "Search the notes, best match first",
  operands: ["<query>", 1, Infinity],
  example: `bee memory search "staging database"`,
  run: (args, workspace) =>
    listing(
      searchNotes(workspace, args.operands.join(" ")),
      "No note has any of those words.",
    ),
});

const edit = defineCommand({
  name: "memory edit",
  summary: "Change a note, or who sees it",
  operands: ["<id>", 1, 1],
  flags: {
    text: NEW_TEXT_FLAG,
    path: PATH_FLAG,
    "no-path": { help: "remove its paths" },
    layer: NEW_LAYER_FLAG,
  },
  example: `bee memory edit 3f9c --text "Staging uses port 5434."`,
  async run(args, workspace) {
    const given = args.flags.path;
    const changes = {
      text: args.flags.text,
      paths: given.length > 0 || args.flags["no-path"] ? given : undefined,
      layer: args.flags.layer,
    };
    if (Object.values(changes).every((value) => value === undefined)) {
      throw args.usageError("Say what to change, for example with --text.");
    }
    const data = await editNote(workspace, args.operands[0], changes);
    return { data, show: (screen) => showDone(screen, "Changed note", [data.note]) };
  },
});

const rm = defineCommand({
  name: "memory rm",
  summary: "Remove notes",
  operands: ["<id>...", 1, Infinity],
  example: "bee memory rm 3f9c",
  async run(args, workspace) {
    const data = await removeNotes(workspace, args.operands);
    return { data, show: (screen) => showDone(screen, "Removed note", data.notes) };
  },
});

function showDone(screen: Screen, done: string, changed: readonly Note[]): void {
  showEach(screen, done, changed);
  showIfShared(screen, changed);
}

/** `bee memory …` */
export const memoryCommands: Command[] = [add, list, search, edit, rm];
