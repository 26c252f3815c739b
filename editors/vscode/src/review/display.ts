/** A Suggestion drawn over its document. The document's text is not touched. */

import * as vscode from "vscode";
import { toRange } from "../places";
import type { Suggestion } from "../protocol";
import { linesOf, oneLine } from "../text";
import { fill, type Panel, type Panels } from "./panels";

type Changes = readonly vscode.TextDocumentContentChangeEvent[];

const MOST_LINES_ABOVE = 12;

export interface ShownHunk {
  id: string;
  line: number;
  removed: number;
  panel: Panel;
}

export class Display implements vscode.Disposable {
  readonly hunks: ShownHunk[];
  private readonly target: [{ line: number }, { line: number }];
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
    const { start, end } = suggestion.target.range;
    this.target = [{ ...start }, { ...end }];
    const count = suggestion.hunks.length;
    this.hunks = suggestion.hunks.map((hunk, index) => {
      const range = toRange(hunk.range);
      const old = linesOf(document.getText(range));
      const added = linesOf(hunk.newText);
      const place = { line: range.start.line, removed: old.length };
      const label =
        count > 1 ? `Change ${String(index + 1)} of ${String(count)}` : "Suggested change";
      // Below many removed lines the new ones would be out of sight.
      const below = place.line - 1 + (old.length > MOST_LINES_ABOVE ? 1 : old.length);
      const title = below < 0 ? `${label}, above line 1` : label;
      const panel = panels.open(document.uri, Math.max(below, 0), "hunk", title);
      const removed =
        old.length > MOST_LINES_ABOVE ? [`${String(old.length)} lines, struck out`] : old;
      const diff = [...removed.map((each) => `-${each}`), ...added.map((each) => `+${each}`)];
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
  follow(changes: Changes): void {
    for (const each of [...this.hunks, ...this.target]) each.line = followLine(each.line, changes);
  }

  covers(line: number): boolean {
    const [start, end] = this.target;
    return (
      (start.line <= line && line <= end.line) || this.hunks.some((each) => each.line === line)
    );
  }

  nearest(line: number): ShownHunk | undefined {
    const distance = (hunk: ShownHunk) =>
      Math.max(hunk.line - line, line - (hunk.line + hunk.removed - 1), 0);
    return [...this.hunks].sort((one, other) => distance(one) - distance(other))[0];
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

export function followLine(line: number, changes: Changes): number {
  for (const { range, text } of changes) {
    const growth = text.split("\n").length - 1 - (range.end.line - range.start.line);
    if (range.end.isBeforeOrEqual(new vscode.Position(line, 0))) line += growth;
  }
  return line;
}
