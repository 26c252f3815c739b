/** The chat view. It holds the state, and the page only draws it. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { asFailure, remedyFor, showFailure } from "../failure";
import { codeEditor, currentFolder, lastLineOf, nameOf, whereIs } from "../places";
import type { ChatResult, Step, Where } from "../protocol";
import type { Changes } from "../review/changes";
import type { Reviews } from "../review/reviews";
import type { Server } from "../server";
import { modelName } from "../status";
import type { TasksView } from "../tasks/view";
import { useBlock } from "./blocks";
import { type Chat, History, newChat } from "./history";
import { attachmentsFor, pickFile, workspaceProblems } from "./mentions";
import type { FromPage, ToPage, Turn } from "./messages";

/** What the buttons below the last turn need. `remedy` is a command. */
interface LastTurn {
  where?: Where;
  remedy?: string;
}

export class ChatView implements vscode.WebviewViewProvider {
  private readonly history: History;
  private chat: Chat;
  private turns: Turn[] = [];
  /** By chat. History keeps only words, and a turn's files may still wait for their review. */
  private readonly earlierTurns = new Map<string, Turn[]>();
  private postedQuestions = "[]";
  private view?: vscode.WebviewView;
  private isLoaded = false;
  private running?: vscode.CancellationTokenSource;
  private last?: LastTurn;
  /** For a page that is still loading. Without it, the page leaves the focus where it is. */
  private draft?: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly reviews: Reviews,
    private readonly changes: Changes,
    private readonly tasks: TasksView,
  ) {
    this.history = new History(context.workspaceState);
    this.chat = this.history.chats[0] ?? newChat();
    this.turns = turnsOf(this.chat);
    const onChange = () => {
      this.postSetting();
    };
    context.subscriptions.push(
      server.onDidChange(onChange),
      server.onDidChange(() => {
        this.postQuestions();
      }),
      server.onQuestion(({ task }) => {
        if (task || !this.view?.visible) void this.callForAnswer(task).catch(showFailure);
      }),
      changes.onDidChange(() => {
        this.listFiles();
      }),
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
    view.onDidDispose(() => {
      this.view = undefined;
      this.isLoaded = false;
    });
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
    this.earlierTurns.set(this.chat.id, this.turns);
    this.chat = chat;
    this.turns = this.earlierTurns.get(chat.id) ?? turnsOf(chat);
    this.last = undefined;
    this.running = undefined;
    this.listFiles();
    this.postChat();
    await Promise.all([this.history.save(chat), this.focus()]);
  }

  async openEarlier(): Promise<void> {
    await this.open(await this.history.pick());
  }

  /** The keyboard goes to the box for a message, where no key can allow anything. */
  async showQuestions(): Promise<void> {
    await this.focus();
    this.post({ type: "revealQuestions" });
  }

  async send(message: string, where: Where | undefined): Promise<void> {
    this.running?.cancel();
    const chat = this.chat; // Another may be open by the time the reply comes.
    const running = new vscode.CancellationTokenSource();
    const turn: Turn = { ...newTurn(message, ""), about: where && describe(where) };
    const last: LastTurn = { where };
    this.last = last;
    this.running = running;
    this.turns.push(turn);
    this.postChat();
    try {
      const attachments = await attachmentsFor(message, codeEditor());
      const onText = (text: string) => {
        turn.reply += text;
        if (this.running === running) this.post({ type: "text", text });
      };
      const onStep = (step: Step) => {
        addStep(turn, step);
        if (this.running === running) this.post({ type: "step", step });
      };
      // A folder picks the workspace without showing the model any file.
      const place = where ?? { uri: currentFolder()?.toString() };
      const request = {
        ...place,
        message,
        attachments,
        conversation: chat.id,
        history: chat.exchanges,
        problems: workspaceProblems(),
      };
      const result = await this.server.command<ChatResult>("tacit.chat", request, {
        onText,
        onStep,
        cancel: running.token,
      });
      const sources = result.sources.map((each) => each.label).join(", ");
      const shown = sources ? [`The model was shown ${sources}.`] : [];
      turn.reply = result.reply;
      turn.notes = [...result.warnings, ...shown];
      chat.exchanges.push(result.redacted);
      await Promise.all([this.history.save(chat), this.offer(turn, result).catch(showFailure)]);
    } catch (error) {
      const failure = asFailure(error);
      const remedy = remedyFor(failure);
      turn.error = failure.code === "cancelled" ? "Stopped." : failure.message;
      for (const step of turn.steps) if (step.state === "running") step.state = "failed";
      turn.remedy = remedy?.title;
      last.remedy = remedy?.command;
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
        this.postedQuestions = "[]";
        this.postQuestions();
        if (this.draft !== undefined) this.post({ type: "insert", text: this.draft });
        this.draft = undefined;
        return undefined;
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
      case "rollBack":
        return this.send("/rollback", undefined);
      case "answer":
        return this.server.command("tacit.answer", { id: message.id, choice: message.choice });
      case "review":
        return this.changes.review(message.whole, message.id);
      case "accept":
      case "reject":
        return this.changes.decide(message.type, message.whole, message.id);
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

  private async offer(turn: Turn, { suggestion }: ChatResult): Promise<void> {
    if (!suggestion) return;
    const isFromTheAgent = turn.steps.length > 0 || turn.message.startsWith("/rollback");
    if (!isFromTheAgent && !("files" in suggestion))
      return this.reviews.show(suggestion, "elsewhere");
    turn.whole = suggestion.id;
    this.changes.add(suggestion);
    if (!("files" in suggestion)) await this.changes.review(turn.whole, undefined, "elsewhere");
    else if (!this.view?.visible) {
      vscode.window
        .showInformationMessage("Tacit: the agent's changes wait for your review.", "Review")
        .then((yes) => yes && this.changes.review(suggestion.id))
        .then(undefined, showFailure);
    }
  }

  /** A notification cuts a long command short, so it only leads to the question. */
  private async callForAnswer(task: string | undefined): Promise<void> {
    const message = `Tacit: ${task ? "a task" : "the agent"} needs your approval.`;
    if (await vscode.window.showWarningMessage(message, "Show")) await this.showQuestions();
  }

  private listFiles(): void {
    const listed = () => JSON.stringify(this.turns.map((turn) => turn.files));
    const before = listed();
    for (const turn of this.turns) if (turn.whole) turn.files = this.changes.list(turn.whole);
    if (listed() !== before) this.postChat();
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
    const about = editor ? describe(whereIs(editor)) : "";
    this.post({ type: "setting", model, about, commands: this.server.status?.commands ?? [] });
  }

  private postQuestions(): void {
    const questions = this.server.questions.map((each) => ({
      ...each,
      about: each.task && (this.tasks.titleOf(each.task) ?? each.task),
    }));
    const ids = JSON.stringify(questions.map((each) => each.id));
    if (ids === this.postedQuestions) return;
    this.postedQuestions = ids;
    this.post({ type: "questions", questions });
    if (this.view) this.view.badge = { value: questions.length, tooltip: "Needs your approval" };
  }

  private post(message: ToPage): void {
    void this.view?.webview.postMessage(message);
  }
}

function turnsOf(chat: Chat): Turn[] {
  return chat.exchanges.map(({ message, reply }) => newTurn(message, reply));
}

function newTurn(message: string, reply: string): Turn {
  return { id: randomUUID(), message, reply, steps: [], notes: [] };
}

function addStep(turn: Turn, step: Step): void {
  const known = turn.steps.find((each) => each.number === step.number);
  if (known) Object.assign(known, step);
  else {
    turn.steps.push({ ...step, words: turn.reply });
    turn.reply = "";
  }
}

function describe({ uri, range }: Where): string {
  const name = nameOf(vscode.Uri.parse(uri)).split("/").at(-1) ?? "";
  if (!range) return name;
  const first = range.start.line + 1;
  const last = lastLineOf(range) + 1;
  return `${name}:${String(first)}${last > first ? `-${String(last)}` : ""}`;
}
