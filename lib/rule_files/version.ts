/**
 * Stands for the reader's code, so that no cache outlives a change to it. A test in
 * tests/rule_files_test.ts gives the new value.
 */
export const READER_VERSION = "6a7caf70058cea11";
