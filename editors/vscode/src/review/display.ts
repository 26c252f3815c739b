/** A Suggestion drawn over its document. The document's text is not touched. */

import * as vscode from "vscode";
import { oneLine, type Suggestion, toRange } from "../protocol";
import { fill, type Panel, type Panels } from "./panels";

export interface ShownHunk {
  id: string;
  line: number;
  removed: number;
  panel: Panel;
}

export class Display implements vscode.Disposable {
  readonly hunks: ShownHunk[];
  private readonly red = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("diffEditor.removedLineBackground"),
    textDecoration: "line-through",
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.deletedForeground"),
  });

  constructor(
    readonly document: vscode.TextDocument,
    suggestion: Suggestion,
    private readonly panels: Panels,
  ) {
    const count = suggestion.hunks.length;
    this.hunks = suggestion.hunks.map((hunk, index) => {
      const range = toRange(hunk.range);
      const [old, added] = [linesOf(document.getText(range)), linesOf(hunk.newText)];
      const place = { line: range.start.line, removed: old.length };
      const label =
        count > 1 ? `Change ${String(index + 1)} of ${String(count)}` : "Suggested change";
      const panel = panels.open(document.uri, lastLineOf(place), "hunk", label);
      const diff = [...old.map((each) => `-${each}`), ...added.map((each) => `+${each}`)];
      const warnings = index === 0 ? suggestion.warnings : [];
      fill(panel, "Tacit", diff.join("\n"), "diff", [
        ...lessonsBehind(added, suggestion).map((text) => ({ icon: "mortar-board", text })),
        ...warnings.map((text) => ({ icon: "warning", text })),
      ]);
      return { id: hunk.id, ...place, panel };
    });
    this.paint();
  }

  paint(): void {
    const ranges = this.hunks
      .filter((hunk) => hunk.removed)
      .map(({ line, removed }) => new vscode.Range(line, 0, line + removed - 1, 0));
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document === this.document) editor.setDecorations(this.red, ranges);
    }
  }

  /** Only so that the cursor finds its hunk. The server places the edit itself. */
  follow(changes: readonly vscode.TextDocumentContentChangeEvent[]): void {
    for (const { range, text } of changes) {
      const growth = text.split("\n").length - 1 - (range.end.line - range.start.line);
      for (const hunk of this.hunks) {
        if (range.end.isBeforeOrEqual(new vscode.Position(hunk.line, 0))) hunk.line += growth;
      }
    }
  }

  nearest(line: number): ShownHunk | undefined {
    const distance = (hunk: ShownHunk) =>
      Math.max(hunk.line - line, line - (hunk.line + hunk.removed - 1), 0);
    return [...this.hunks].sort((one, other) => distance(one) - distance(other))[0];
  }

  hasPanelAt(line: number): boolean {
    return this.hunks.some((hunk) => lastLineOf(hunk) === line);
  }

  /** The line nearest the end of the change where a prompt can go: a line holds only one panel. */
  freeLine(): number | undefined {
    const end = Math.max(...this.hunks.map(lastLineOf));
    return [end + 1, end - 1, end - 2].find(
      (line) => line >= 0 && line < this.document.lineCount && !this.hasPanelAt(line),
    );
  }

  dispose(): void {
    this.red.dispose();
    for (const hunk of this.hunks) this.panels.close(hunk.panel);
  }
}

function lessonsBehind(added: string[], { lessons, target }: Suggestion): string[] {
  const proposed = linesOf(target.newText);
  return lessons.flatMap(({ text, lines }) => {
    const own = added.filter((line) => lines.some((number) => proposed[number] === line));
    return [...new Set(own)].map((line) => `${line.trim()} follows your lesson ${oneLine(text)}`);
  });
}

function lastLineOf({ line, removed }: { line: number; removed: number }): number {
  return Math.max(line + removed - 1, 0);
}

function linesOf(text: string): string[] {
  return text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
}
