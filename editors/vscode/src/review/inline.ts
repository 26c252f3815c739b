/** Inline chat: a prompt at the code, the answer as it streams, and then the review. */

import * as vscode from "vscode";
import { asFailure, Failure, remedyFor } from "../failure";
import { here, lastLineOf } from "../places";
import type { EditRequest, Suggestion } from "../protocol";
import type { Server } from "../server";
import { asPlainText } from "../text";
import { followLine } from "./display";
import { fill, type Panel, type Panels } from "./panels";
import { inInputBox, type Prompt } from "./prompt";
import { isOneOfMany, reveal, type Review, type Reviews } from "./reviews";

const STREAMED_LINES = 12;
const REDRAW_MS = 100;

export class InlineChat {
  /** At most one request for each document. */
  private readonly running = new Map<string, vscode.CancellationTokenSource>();
  private waits = 0;

  constructor(
    private readonly server: Server,
    private readonly prompt: Prompt,
    private readonly panels: Panels,
    private readonly reviews: Reviews,
  ) {}

  /** Asks for the instruction, unless the request brings one or an intent that has its own. */
  async edit(request: EditRequest): Promise<void> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(request.uri));
    if (!request.instruction && (request.intent ?? "edit") === "edit") {
      const { range } = request;
      // The prompt is not modal, so the code may move under it.
      const following = vscode.workspace.onDidChangeTextDocument((change) => {
        if (change.document !== document || !range) return;
        for (const edge of [range.start, range.end])
          edge.line = followLine(edge.line, change.contentChanges);
      });
      const line = this.panels.areOnShow ? undefined : lastLineOf(range);
      const instruction = await this.cancellable(this.prompt.ask(line, "What should change?"));
      following.dispose();
      // A prompt that closed because the user went to another file must not bring them back.
      const isVisible = vscode.window.visibleTextEditors.some((each) => each.document === document);
      if (instruction || isVisible) await reveal(document);
      if (!instruction) return;
      request = { ...request, instruction };
    }
    await this.ask(request, document, lastLineOf(request.range));
  }

  async refine(review: Review): Promise<void> {
    if (isOneOfMany(review))
      throw new Failure("one_of_many", "This is one file of several. Ask for changes in the chat.");
    this.reviews.requireNoOther(review);
    this.reviews.requireUnedited(review, "Accept it, and then ask for more.");
    const instruction = await this.prompt.ask(undefined, "What should be different?");
    if (!instruction) return;
    const { suggestion, display } = review;
    const request = { uri: suggestion.target.uri, refine: suggestion.id, instruction };
    await this.ask(request, display?.document, display?.hunks[0]?.line ?? 0);
  }

  /** Closes the prompt, or stops the model: for this file if it is working on it, or else for all. */
  cancel(panel?: Panel): void {
    if (this.prompt.close()) return;
    const uri = panel?.uri ?? vscode.window.activeTextEditor?.document.uri;
    const own = uri && this.running.get(uri.toString());
    for (const each of own ? [own] : this.running.values()) each.cancel();
  }

  private async ask(
    request: EditRequest,
    document: vscode.TextDocument | undefined,
    line: number,
  ): Promise<void> {
    const before = whereTheUserIs();
    try {
      const suggestion = await this.cancellable(this.stream(request, document, line));
      await this.reviews.show(suggestion, before === whereTheUserIs() ? "waiting" : "elsewhere");
    } catch (error) {
      const failure = asFailure(error);
      if (!request.instruction || failure.code === "cancelled" || remedyFor(failure)) throw error;
      const version = document?.version;
      const message = `Tacit: ${asPlainText(failure.message)}`;
      if (!(await vscode.window.showErrorMessage(message, "Ask Again"))) return;
      const instruction = await inInputBox("What should change?", request.instruction);
      if (!instruction) return;
      const isStale = !request.refine && document?.version !== version;
      await this.ask({ ...request, ...(isStale ? here() : {}), instruction }, document, line);
    }
  }

  /** Escape is ours for as long as this takes. */
  private async cancellable<Result>(work: Promise<Result>): Promise<Result> {
    const count = (change: number) => {
      this.waits += change;
      void vscode.commands.executeCommand("setContext", "tacit.working", this.waits > 0);
    };
    count(1);
    return work.finally(() => {
      count(-1);
    });
  }

  private async stream(
    request: EditRequest,
    document: vscode.TextDocument | undefined,
    line: number,
  ): Promise<Suggestion> {
    const running = new vscode.CancellationTokenSource();
    this.running.get(request.uri)?.cancel();
    this.running.set(request.uri, running);
    let panel: Panel | undefined;
    let text = "";
    let step = "Tacit";
    let timer: NodeJS.Timeout | undefined;
    const redraw = () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        if (!document) return;
        const lines = text.split("\n").filter((each) => !each.startsWith("```"));
        panel ??= this.panels.open(document.uri, line, "streaming", "Working. Escape cancels.");
        fill(panel, step, lines.slice(-STREAMED_LINES).join("\n"), document.languageId);
      }, REDRAW_MS);
    };
    redraw();
    try {
      return await this.server.command<Suggestion>("tacit.edit", request, {
        cancel: running.token,
        onText: (piece) => {
          text += piece;
          redraw();
        },
        onProgress: (message) => {
          step = message;
          redraw();
        },
      });
    } finally {
      clearTimeout(timer);
      if (panel) this.panels.close(panel);
      if (this.running.get(request.uri) === running) this.running.delete(request.uri);
    }
  }
}

function whereTheUserIs(): string {
  const editor = vscode.window.activeTextEditor;
  return JSON.stringify([
    editor?.document.uri.toString(),
    editor?.document.version,
    editor?.selection,
  ]);
}
