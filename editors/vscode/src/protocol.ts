/** The shapes of the server's commands. docs/lsp.md describes them. */

export interface LspRange {
  start: { line: number; character: number };
  end: { line: number; character: number };
}

export interface Replacement {
  uri: string;
  range: LspRange;
  newText: string;
}

export interface Suggestion {
  id: string;
  state: "pending" | "accepted" | "rejected" | "refined" | "ignored";
  edit: { documentChanges?: { kind?: string }[] };
  hunks: (Replacement & { id: string })[];
  target: Replacement;
  lessons: Influence[];
  warnings: string[];
}

/** One file of what the agent proposes. Only in a `ManyFiles` does it come with both texts. */
export interface FileSuggestion extends Suggestion {
  name: string;
  kind: "edit" | "create" | "delete" | "move";
  newUri?: string;
  before?: string;
  after?: string;
}

export interface ManyFiles extends Pick<Suggestion, "id" | "state" | "warnings"> {
  files: FileSuggestion[];
}

export interface Task {
  id: string;
  title: string;
  state: "idle" | "working" | "needs input" | "finished" | "error";
  detail: string;
  reply?: string;
  suggestion?: Suggestion | ManyFiles;
}

/** A lesson that shaped a Suggestion. `lines` count within the target's new text. */
export interface Influence {
  id: string;
  kind: Lesson["kind"];
  text: string;
  lines: number[];
}

export interface Lesson {
  id: string;
  kind: "rewrite" | "convention" | "note" | "example";
  text: string;
  language: string;
  state: string;
  origin: string;
  count: number;
  kept: number;
  changed: number;
  limits: string[];
  evidence: { path: string; time: string; before: string; after: string }[];
}

export interface Where {
  uri: string;
  range?: LspRange;
  diagnostics?: { message: string; range: LspRange; source?: string }[];
}

export type EditRequest = Where & { instruction?: string; intent?: string; refine?: string };

export interface Attachment {
  label: string;
  text: string;
  uri?: string;
}

export interface Exchange {
  message: string;
  reply: string;
}

export interface ChatResult {
  reply: string;
  redacted: Exchange;
  suggestion?: Suggestion | ManyFiles;
  warnings: string[];
  sources: { label: string }[];
}

export interface Step {
  number: number;
  title: string;
  state: "running" | "done" | "failed";
  detail: string;
}

export interface Question {
  id: string;
  text: string;
  choices: string[];
  task?: string;
  /** That task's title. */
  about?: string;
}

export interface SlashCommand {
  name: string;
  description: string;
}

export interface NextEdit {
  title: string | null;
  places: number;
}

export interface Problem {
  code: string;
  message: string;
}

export interface CompletionStatus {
  mode: "auto" | "manual" | "off";
  reason: string | null;
  model: string | null;
  offLanguages: string[];
  quiet: { language: string; situation: string }[];
}

export interface Status {
  model: string | null;
  models: string[];
  adapter: { name: string; share: number; problem: string | null } | null;
  window: number | null;
  endpoint: string | null;
  problem: Problem | null;
  completions: CompletionStatus;
  commands?: SlashCommand[];
}
