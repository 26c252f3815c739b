/** The mentions that only the editor can answer. The server reads `@path` and `@diff` itself. */

import * as vscode from "vscode";
import { fromRange, nameOf } from "../places";
import type { Attachment } from "../protocol";

const MOST_FILES = 20;
const MOST_PROBLEMS = 200;
const LONGEST_PROBLEM = 1000;

export async function attachmentsFor(
  message: string,
  editor?: vscode.TextEditor,
): Promise<Attachment[]> {
  const mentions = (name: string) => new RegExp(`(^|\\s)@${name}\\b(?![./-]\\w)`).test(message);
  const found: Attachment[] = [];
  if (mentions("file") && editor) {
    const { document } = editor;
    found.push({
      label: nameOf(document.uri),
      text: document.getText(),
      uri: document.uri.toString(),
    });
  }
  if (mentions("problems")) found.push(...problems());
  if (mentions("terminal"))
    found.push({ label: "Selected in the terminal", text: await terminalSelection() });
  return found;
}

export async function pickFile(): Promise<string | undefined> {
  const files = vscode.workspace.findFiles(
    "**",
    "**/{node_modules,.git,.venv,__pycache__}/**",
    5000,
  );
  const names = files.then((uris) => uris.map(nameOf).sort());
  const name = await vscode.window.showQuickPick(names, { title: "Tacit: attach a file" });
  return name && (/^[\w./+-]*\w$/.test(name) ? `@${name} ` : `@"${name}" `);
}

/** For the agent, which may ask what the editor has found. Errors come first. */
export function workspaceProblems(): object[] {
  return vscode.languages
    .getDiagnostics()
    .filter(([uri]) => vscode.workspace.getWorkspaceFolder(uri))
    .flatMap(([uri, all]) => all.map((problem) => ({ uri, problem })))
    .filter(({ problem }) => problem.severity <= vscode.DiagnosticSeverity.Warning)
    .sort((one, other) => one.problem.severity - other.problem.severity)
    .slice(0, MOST_PROBLEMS)
    .map(({ uri, problem: { message, range, source } }) => ({
      uri: uri.toString(),
      message: message.slice(0, LONGEST_PROBLEM),
      range: fromRange(range),
      source,
    }));
}

function problems(): Attachment[] {
  return vscode.languages
    .getDiagnostics()
    .map(([uri, all]) => ({
      label: `Problems in ${nameOf(uri)}`,
      uri: uri.toString(),
      text: all
        .filter((each) => each.severity <= vscode.DiagnosticSeverity.Warning)
        .map((each) => `line ${String(each.range.start.line + 1)}: ${each.message}`)
        .join("\n"),
    }))
    .filter((each) => each.text)
    .slice(0, MOST_FILES);
}

/** No stable API gives it, so it goes by way of the clipboard, whose text is put back. */
async function terminalSelection(): Promise<string> {
  const { clipboard } = vscode.env;
  const before = await clipboard.readText();
  try {
    await clipboard.writeText(""); // With nothing selected, the clipboard itself must not be sent.
    await vscode.commands.executeCommand("workbench.action.terminal.copySelection");
    return await clipboard.readText();
  } finally {
    await clipboard.writeText(before);
  }
}
