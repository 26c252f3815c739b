/** The chat view. It holds the state, and the page only draws it. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { asFailure, remedyFor, showFailure } from "../failure";
import { type ChatResult, codeEditor, currentFolder, type Where, whereIs } from "../protocol";
import type { Reviews } from "../review/reviews";
import type { Server } from "../server";
import { modelName } from "../status";
import { useBlock } from "./blocks";
import { type Chat, History, newChat } from "./history";
import { attachmentsFor, nameOf, pickFile } from "./mentions";
import type { FromPage, ToPage, Turn } from "./messages";

export class ChatView implements vscode.WebviewViewProvider {
  private readonly history: History;
  private chat: Chat;
  private turns: Turn[] = [];
  private view?: vscode.WebviewView;
  private isLoaded = false;
  private running?: vscode.CancellationTokenSource;
  private last?: { where?: Where; remedy?: string };
  /** For a page that is still loading. Without it, the page leaves the focus where it is. */
  private draft?: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly reviews: Reviews,
  ) {
    this.history = new History(context.workspaceState);
    this.chat = this.history.chats[0] ?? newChat();
    this.turns = turnsOf(this.chat);
    const onChange = () => {
      this.postSetting();
    };
    context.subscriptions.push(
      server.onDidChange(onChange),
      vscode.window.onDidChangeActiveTextEditor(onChange),
      vscode.window.onDidChangeTextEditorSelection(onChange),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const { webview } = view;
    const folder = vscode.Uri.joinPath(this.context.extensionUri, "dist");
    const file = (name: string) =>
      webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
    const nonce = randomUUID();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
    webview.options = { enableScripts: true, localResourceRoots: [folder] };
    webview.html = `<!doctype html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <link rel="stylesheet" href="${file("chat.css")}"></head>
      <body><script nonce="${nonce}" src="${file("page.js")}"></script></body></html>`;
    webview.onDidReceiveMessage((message: FromPage) => this.receive(message).catch(showFailure));
    view.onDidDispose(() => ([this.view, this.isLoaded] = [undefined, false]));
  }

  /** Open the view with the keyboard in its box, adding `text` to what is typed there. */
  async focus(text = ""): Promise<void> {
    if (this.isLoaded) this.post({ type: "insert", text });
    else this.draft = text;
    await vscode.commands.executeCommand("tacit.chatView.focus");
  }

  async open(chat: Chat | undefined): Promise<void> {
    if (!chat) return;
    this.running?.cancel();
    [this.chat, this.turns, this.last, this.running] = [chat, turnsOf(chat), undefined, undefined];
    this.postChat();
    await Promise.all([this.history.save(chat), this.focus()]);
  }

  async openEarlier(): Promise<void> {
    await this.open(await this.history.pick());
  }

  async send(message: string, where: Where | undefined): Promise<void> {
    this.running?.cancel();
    const [chat, running] = [this.chat, new vscode.CancellationTokenSource()];
    const turn: Turn = { message, about: where && describe(where), reply: "", notes: [] };
    const last: typeof this.last = (this.last = { where });
    this.running = running;
    this.turns.push(turn);
    this.postChat();
    try {
      const attachments = await attachmentsFor(message, codeEditor());
      const onText = (text: string) => {
        turn.reply += text;
        if (this.running === running) this.post({ type: "text", text });
      };
      // A folder picks the workspace without showing the model any file.
      const place = where ?? { uri: currentFolder()?.toString() };
      const request = { ...place, message, attachments, history: chat.exchanges };
      const result = await this.server.command<ChatResult>("tacit.chat", request, {
        onText,
        cancel: running.token,
      });
      const sources = result.sources.map((each) => each.label).join(", ");
      const shown = sources ? [`The model was shown ${sources}.`] : [];
      [turn.reply, turn.notes] = [result.reply, [...result.warnings, ...shown]];
      chat.exchanges.push(result.redacted);
      await this.history.save(chat);
      if (result.suggestion)
        await this.reviews.show(result.suggestion, "elsewhere").catch(showFailure);
    } catch (error) {
      const failure = asFailure(error);
      const remedy = remedyFor(failure);
      turn.error = failure.code === "cancelled" ? "Stopped." : failure.message;
      [turn.remedy, last.remedy] = [remedy?.title, remedy?.command];
    } finally {
      if (this.running === running) this.running = undefined;
      this.postChat();
    }
  }

  private async receive(message: FromPage): Promise<unknown> {
    const editor = codeEditor();
    switch (message.type) {
      case "ready":
        this.isLoaded = true;
        this.postChat();
        this.postSetting();
        if (this.draft !== undefined) this.post({ type: "insert", text: this.draft });
        return (this.draft = undefined);
      case "send":
        return this.send(
          message.message,
          message.withSelection && editor ? whereIs(editor) : undefined,
        );
      case "stop":
        this.running?.cancel();
        return undefined;
      case "retry":
        return this.retry();
      case "block":
        return useBlock(message, this.server, this.reviews);
      case "pickFile":
        return this.focus(await pickFile());
      case "pickModel":
        return vscode.commands.executeCommand("tacit.chooseModel");
      case "remedy":
        return vscode.commands.executeCommand(this.last?.remedy ?? "tacit.showLog");
    }
  }

  private async retry(): Promise<void> {
    const turn = this.running ? undefined : this.turns.pop();
    if (!turn) return;
    if (!turn.error) this.chat.exchanges.pop();
    await this.send(turn.message, this.last?.where);
  }

  private postChat(): void {
    this.post({ type: "chat", turns: this.turns, isBusy: !!this.running });
  }

  private postSetting(): void {
    const editor = this.view && codeEditor();
    const model = this.server.problem ? "No model" : modelName(this.server);
    this.post({ type: "setting", model, about: editor ? describe(whereIs(editor)) : "" });
  }

  private post(message: ToPage): void {
    void this.view?.webview.postMessage(message);
  }
}

function turnsOf(chat: Chat): Turn[] {
  return chat.exchanges.map((exchange) => ({ ...exchange, notes: [] }));
}

function describe({ uri, range }: Where): string {
  const name = nameOf(vscode.Uri.parse(uri)).split("/").at(-1) ?? "";
  if (!range) return name;
  const [first, last] = [range.start.line + 1, range.end.line + Math.sign(range.end.character)];
  return `${name}:${String(first)}${last > first ? `-${String(last)}` : ""}`;
}
