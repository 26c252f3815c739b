/** Panels between the lines of an editor. Comment threads are the only stable API for that. */

import * as vscode from "vscode";

export type Panel = vscode.CommentThread;

/** A thread that is disposed of while VS Code is still drawing it stays on the screen for good. */
const DRAWING_MS = 400;

export class Panels implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("tacit", "Tacit");

  private readonly opened = new Map<Panel, number>();

  get areOnShow(): boolean {
    const visible = vscode.window.visibleTextEditors.map((each) => each.document.uri.toString());
    return [...this.opened.keys()].some((each) => visible.includes(each.uri.toString()));
  }

  /** A panel below `line`. Its `kind` picks its buttons. */
  open(uri: vscode.Uri, line: number, kind: string, label: string): Panel {
    const panel = this.controller.createCommentThread(uri, new vscode.Range(line, 0, line, 0), []);
    panel.canReply = false;
    panel.contextValue = kind;
    panel.label = label;
    panel.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.opened.set(panel, performance.now());
    return panel;
  }

  close(panel: Panel): void {
    const age = performance.now() - (this.opened.get(panel) ?? 0);
    setTimeout(
      () => {
        panel.dispose();
        this.opened.delete(panel);
      },
      Math.max(DRAWING_MS - age, 0),
    );
  }

  dispose(): void {
    this.controller.dispose();
  }
}

/** Show `code` as text: in a fence that it cannot close, so that no link or image is rendered. */
export function fill(
  panel: Panel,
  author: string,
  code: string,
  language: string,
  notes: { icon: string; text: string }[] = [],
): void {
  const longest = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  const body = new vscode.MarkdownString(`${fence}${language}\n${code}\n${fence}\n`, true);
  for (const { icon, text } of notes) body.appendMarkdown(`\n\n$(${icon}) `).appendText(text);
  panel.comments = [{ author: { name: author }, body, mode: vscode.CommentMode.Preview }];
}
