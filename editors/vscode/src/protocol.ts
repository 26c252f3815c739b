/** The shapes of the server's commands. docs/lsp.md describes them. */

import * as vscode from "vscode";
import type { SlashCommand } from "./chat/messages";
import { Failure } from "./failure";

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

export const CELL = "vscode-notebook-cell";
export const SCHEMES = ["file", "untitled", CELL];

export function toRange({ start, end }: LspRange): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function fromRange({ start, end }: vscode.Range): LspRange {
  return {
    start: { line: start.line, character: start.character },
    end: { line: end.line, character: end.character },
  };
}

/** The selection, with the problems that touch it. */
export function whereIs(editor: vscode.TextEditor): Where {
  const { document, selection } = editor;
  const lines = new vscode.Range(selection.start.line, 0, selection.end.line, Infinity);
  const diagnostics = vscode.languages
    .getDiagnostics(document.uri)
    .filter((each) => each.severity <= vscode.DiagnosticSeverity.Warning)
    .filter((each) => each.range.intersection(lines))
    .map(({ message, range, source }) => ({ message, range: fromRange(range), source }));
  return { uri: document.uri.toString(), range: fromRange(selection), diagnostics };
}

export function codeEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && SCHEMES.includes(editor.document.uri.scheme) ? editor : undefined;
}

export function currentFolder(): vscode.Uri | undefined {
  const uri = codeEditor()?.document.uri;
  return (
    (uri && vscode.workspace.getWorkspaceFolder(uri)) ??
    vscode.workspace.workspaceFolders?.[0]
  )?.uri;
}

export function oneLine(text: string): string {
  return text.replace(/\s*\n\s*/g, " ");
}

/** `$(name)` would be drawn as an icon. */
export function plainLabel(text: string): string {
  return oneLine(text).replaceAll("$(", "$\u200b(");
}

export function nameOf(uri: vscode.Uri): string {
  return vscode.workspace.asRelativePath(uri, false);
}

export function here(): Where {
  const editor = codeEditor();
  if (!editor) throw new Failure("no_file", "Open a file, and put the cursor in the code.");
  return whereIs(editor);
}
