/** Next edits: the key that goes to the next place and makes the change, and a count of them. */

import * as vscode from "vscode";
import { here } from "./places";
import type { LspRange, NextEdit, Where } from "./protocol";
import type { Server } from "./server";
import { asPlainText } from "./text";

interface Repeated {
  applied: number;
  next: { uri: string; range: LspRange } | null;
}

export class Repeats implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "nextEdit",
    vscode.StatusBarAlignment.Right,
    101,
  );
  private readonly listening: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.item.name = "Tacit Next Edit";
    this.item.command = "tacit.nextEdit";
    this.listening = vscode.Disposable.from(
      server.onNextEdit((offer) => {
        this.show(offer);
      }),
      server.onDidStop(() => {
        this.show({ title: null, places: 0 });
      }),
    );
  }

  /** A place is seen before it is changed: from elsewhere, the first press only goes there. */
  async next(): Promise<void> {
    const { next } = await this.repeat({ ...here(), reach: "here" });
    if (!next) return;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(next.uri));
    const line = document.lineAt(next.range.start.line);
    const cursor = new vscode.Position(line.lineNumber, line.firstNonWhitespaceCharacterIndex);
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(cursor, cursor) });
  }

  repeat(request: Where & { reach: string }): Promise<Repeated> {
    return this.server.command<Repeated>("tacit.repeat", request);
  }

  dispose(): void {
    vscode.Disposable.from(this.item, this.listening).dispose();
  }

  private show({ title, places }: NextEdit): void {
    void vscode.commands.executeCommand("setContext", "tacit.hasNextEdit", places > 0);
    const key = process.platform === "darwin" ? "Ctrl+Shift+Alt+N" : "Shift+Alt+N";
    this.item.text = `$(arrow-right) ${String(places)} more (${key})`;
    this.item.tooltip = `Repeat your change: ${asPlainText(title ?? "")}`;
    if (places) this.item.show();
    else this.item.hide();
  }
}
