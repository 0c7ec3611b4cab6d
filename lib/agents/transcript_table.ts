// Separate from `table.ts`, so that the hook does not load the transcript readers.
import { claudeTranscripts } from "./claude/transcript.ts";
import { codexTranscripts } from "./codex/transcript.ts";
import { copilotTranscripts } from "./copilot/transcript.ts";
import { geminiTranscripts } from "./gemini/transcript.ts";
import { piTranscripts } from "./pi/transcript.ts";
import { qwenTranscripts } from "./qwen/transcript.ts";
import type { TranscriptReader } from "./transcript.ts";

/** A reader for each agent whose transcripts are JSON Lines. opencode keeps its own in SQLite. */
export const TRANSCRIPT_READERS: readonly TranscriptReader[] = [
  claudeTranscripts,
  codexTranscripts,
  geminiTranscripts,
  copilotTranscripts,
  qwenTranscripts,
  piTranscripts,
];
