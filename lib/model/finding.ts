/** Something that `doctor` found, with its fix. */
export interface Finding {
  /** A `note` is what bee suspects but cannot know; it does not fail the run. */
  code:
    | "no_hook"
    | "hook_broken"
    | "hook_incomplete"
    | "hook_outdated"
    | "other_home"
    | "settings_rejected"
    | "hooks_disabled"
    | "double_delivery"
    | "damaged_file"
    | "bad_check"
    | "newer_format"
    | "rule_folder_missing"
    | "rule_files_too_large"
    | "no_home"
    | "log_unwritable"
    | "context_unwritable"
    | "remote_changed"
    | "sparse_checkout"
    | "note";
  /** The agent concerned, as in `--agent`. */
  agent?: string;
  /** What is wrong. */
  message: string;
  /** A command to run, or what to do. */
  cure: string;
}
