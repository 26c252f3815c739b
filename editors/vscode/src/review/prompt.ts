/** The box at the code that an instruction is typed in. */

import * as vscode from "vscode";
import { CELL } from "../places";

/** With no sign of the box by then, comments are switched off or another extension has the line. */
const OPENING_MS = 2000;

/**
 * The box is a new comment thread, and only one that VS Code itself starts gets the keyboard.
 * Each has a controller of its own: VS Code reads a new controller's ranges at once, but changed
 * ranges only after a pause. It then also draws every other panel again, some of them twice, so this
 * is for when there is none.
 */
export class Prompt implements vscode.Disposable {
  private controller?: vscode.CommentController;
  private settle?: (text: string | undefined | Thenable<string | undefined>) => void;

  /** Below `line` of the active editor. With no line, at the top of the window. */
  async ask(line: number | undefined, question: string): Promise<string | undefined> {
    this.close();
    const uri = vscode.window.activeTextEditor?.document.uri;
    const text =
      line === undefined || !uri || uri.scheme === CELL
        ? await inInputBox(question)
        : await this.inThread(uri, line, question);
    return text?.trim() ? text : undefined;
  }

  /** The controller stays, since losing one makes VS Code draw every panel again. */
  send({ text, thread }: vscode.CommentReply): void {
    this.settle?.(text);
    thread.dispose();
  }

  /** False if it was not open. */
  close(): boolean {
    if (!this.settle) return false;
    this.settle(undefined);
    this.dispose();
    return true;
  }

  dispose(): void {
    this.controller?.dispose();
    this.controller = undefined;
  }

  private inThread(uri: vscode.Uri, line: number, question: string): Promise<string | undefined> {
    this.dispose();
    const controller = vscode.comments.createCommentController("tacitPrompt", "Tacit");
    this.controller = controller;
    let starting: NodeJS.Timeout | undefined;
    let deadline: NodeJS.Timeout | undefined;
    // The box's text is a document, which is how we learn that it opened or was clicked away.
    let box: vscode.TextDocument | undefined;
    const isAwaited = () => !box && this.controller === controller;
    const giveUp = async () => {
      // A busy window may hold an open box, with typing in it, that it has yet to tell us of.
      // It answers in order, so any question will do.
      await vscode.commands.getCommands(true);
      if (!isAwaited()) return;
      this.settle?.(inInputBox(question));
      this.dispose();
    };
    const expectSign = () => {
      deadline = setTimeout(() => void giveUp(), OPENING_MS);
    };
    const start = async () => {
      clearTimeout(deadline);
      if (isAwaited()) await startThread(line).finally(expectSign);
    };
    controller.options = { placeHolder: `${question} Enter sends, Escape closes.` };
    controller.commentingRangeProvider = {
      provideCommentingRanges: (document) => {
        if (document.uri.toString() !== uri.toString()) return [];
        starting ??= setTimeout(() => void start()); // After this answer is sent.
        return [new vscode.Range(line, 0, line, 0)];
      },
    };
    expectSign();
    const listening = vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument((document) => {
        if (document.uri.scheme === "comment") box ??= document;
      }),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (document === box) this.close();
      }),
    );
    return new Promise((resolve) => {
      this.settle = (text) => {
        this.settle = undefined;
        clearTimeout(deadline);
        listening.dispose();
        controller.commentingRangeProvider = { provideCommentingRanges: () => [] };
        resolve(text);
      };
    });
  }
}

export function inInputBox(question: string, value?: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({ title: `Tacit: ${question}`, value });
}

async function startThread(line: number): Promise<void> {
  const range = {
    startLineNumber: line + 1,
    startColumn: 1,
    endLineNumber: line + 1,
    endColumn: 1,
  };
  await vscode.commands.executeCommand("workbench.action.addComment", { range });
}
