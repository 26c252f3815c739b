/** Where the user is in the editor, in the protocol's terms. */

import * as vscode from "vscode";
import { Failure } from "./failure";
import type { LspRange, Where } from "./protocol";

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

/** A range that ends at column 0 does not take that line. */
export function lastLineOf(range: LspRange | undefined): number {
  if (!range) return 0;
  const { start, end } = range;
  return end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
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

export function nameOf(uri: vscode.Uri): string {
  return vscode.workspace.asRelativePath(uri, false);
}

export function here(): Where {
  const editor = codeEditor();
  if (!editor) throw new Failure("no_file", "Open a file, and put the cursor in the code.");
  return whereIs(editor);
}
