// How each client's model writes a text of its choice, and replaces a line.
const call = (tool: string, args: object) => ({ calls: [{ tool, args }] });

/** The patch that replaces a line of a file. */
export function patchOf(path: string, old: string, line: string) {
  return `*** Begin Patch\n*** Update File: ${path}\n@@\n-${old}\n${
    line.replace(/^/gm, "+")
  }\n*** End Patch\n`;
}

const patch = (input: string) => ({ calls: [{ tool: "apply_patch", input }] });
const replace = (tool: string, more = {}) => (file_path, old_string, new_string) =>
  call(tool, { file_path, old_string, new_string, ...more });
const create = (tool: string) => (file_path, line) =>
  call(tool, { file_path, content: `${line}\n` });

export const EDITS = {
  claude: { create: create("Write"), edit: replace("Edit") },
  codex: {
    create: (path, line) =>
      patch(`*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\n`),
    edit: (path, old, line) => patch(patchOf(path, old, line)),
  },
  gemini: {
    create: create("write_file"),
    edit: replace("replace", { instruction: "Replace it." }),
  },
  copilot: {
    create: (path, line) => call("create", { path, file_text: `${line}\n` }),
    edit: (path, old_str, new_str) => call("edit", { path, old_str, new_str }),
  },
  qwen: { create: create("write_file"), edit: replace("edit") },
  opencode: {
    create: (filePath, line) => call("write", { filePath, content: `${line}\n` }),
    edit: (filePath, oldString, newString) => call("edit", { filePath, oldString, newString }),
  },
  pi: {
    create: (path, line) => call("write", { path, content: `${line}\n` }),
    edit: (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] }),
  },
};
