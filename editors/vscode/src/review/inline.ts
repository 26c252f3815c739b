/** Inline chat: a prompt at the code, the answer as it streams, and then the review. */

import * as vscode from "vscode";
import { type EditRequest, type LspRange, type Suggestion, whereIs } from "../protocol";
import type { Server } from "../server";
import { fill, type Panel, type Panels } from "./panels";
import type { Prompt } from "./prompt";
import { reveal, type Review, type Reviews } from "./reviews";

const STREAMED_LINES = 12;
const REDRAW_MS = 100;

export class InlineChat {
  private running?: vscode.CancellationTokenSource;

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
      const version = document.version;
      const line = lastLineOf(request.range);
      const isFree = !this.reviews.current()?.display?.hasPanelAt(line);
      const instruction = await this.prompt.ask(isFree ? line : undefined, "What should change?");
      const editor = await this.returnTo(document, instruction);
      if (!editor) return;
      // The prompt is not modal, and typing meanwhile has moved the code under the request.
      request = {
        ...request,
        ...(document.version === version ? {} : whereIs(editor)),
        instruction,
      };
    }
    await this.reviews.show(await this.stream(request, document, lastLineOf(request.range)));
  }

  async refine({ suggestion, display }: Review): Promise<void> {
    if (display) await reveal(display.document);
    const line = display?.freeLine();
    const instruction = await this.prompt.ask(line, "What should be different?");
    if (display) await this.returnTo(display.document, instruction);
    if (!instruction) return;
    const request = { uri: suggestion.target.uri, refine: suggestion.id, instruction };
    await this.reviews.show(await this.stream(request, display?.document, line ?? 0));
  }

  /** Closes the prompt, or stops the model. */
  cancel(): void {
    this.prompt.close();
    this.running?.cancel();
  }

  /** A prompt that closed because the user went to another file must not bring them back. */
  private async returnTo(document: vscode.TextDocument, instruction: string | undefined) {
    const isVisible = vscode.window.visibleTextEditors.some((each) => each.document === document);
    const editor = instruction || isVisible ? await reveal(document) : undefined;
    return instruction ? editor : undefined;
  }

  private async stream(
    request: EditRequest,
    document: vscode.TextDocument | undefined,
    line: number,
  ): Promise<Suggestion> {
    this.cancel();
    const running = (this.running = new vscode.CancellationTokenSource());
    let panel: Panel | undefined;
    let [text, step] = ["", "Tacit"];
    let timer: NodeJS.Timeout | undefined;
    const redraw = () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        const lines = text.split("\n").filter((each) => !each.startsWith("```"));
        if (!document) return;
        panel ??= this.panels.open(document.uri, line, "streaming", "Working. Escape cancels.");
        fill(panel, step, lines.slice(-STREAMED_LINES).join("\n"), document.languageId);
      }, REDRAW_MS);
    };
    redraw();
    await vscode.commands.executeCommand("setContext", "tacit.working", true);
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
      if (this.running === running)
        await vscode.commands.executeCommand("setContext", "tacit.working", false);
    }
  }
}

function lastLineOf(range: LspRange | undefined): number {
  if (!range) return 0;
  const { start, end } = range;
  return end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
}
