/** The running `tacit lsp`: starting it, sending it commands, and knowing how it is. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Client } from "./client";
import { asFailure, Failure, remedyFor } from "./failure";
import type { Installation } from "./installation";
import type { ManyFiles, NextEdit, Problem, Question, Status, Step, Suggestion } from "./protocol";

export interface Watching {
  onText?: (text: string) => void;
  onStep?: (step: Step) => void;
  onProgress?: (message: string) => void;
  cancel?: vscode.CancellationToken;
}

const STOPPED = new Failure("stopped", "The language server has stopped. Its log says why.");

export class Server implements vscode.Disposable {
  status?: Status;
  problem?: Problem;
  busy = 0;
  /** Those that wait for an answer, oldest first. */
  questions: Question[] = [];

  private client?: Client;
  private started: Promise<void> = Promise.resolve();
  private readonly watching = new Map<string, Watching>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly stopped = new vscode.EventEmitter<void>();
  private readonly learned = new vscode.EventEmitter<void>();
  private readonly offered = new vscode.EventEmitter<NextEdit>();
  private readonly suggested = new vscode.EventEmitter<Suggestion | ManyFiles>();
  private readonly tasksChanged = new vscode.EventEmitter<void>();
  private readonly asked = new vscode.EventEmitter<Question>();
  readonly onSuggestion = this.suggested.event;
  readonly onTasksChanged = this.tasksChanged.event;
  readonly onQuestion = this.asked.event;
  readonly onNextEdit = this.offered.event;
  readonly onDidLearn = this.learned.event;
  readonly onDidChange = this.changed.event;
  readonly onDidStop = this.stopped.event;

  constructor(
    private readonly installation: Installation,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    this.started = this.started.then(async () => {
      await this.stop();
      this.show(undefined, undefined);
      await this.start().catch((error: unknown) => {
        const failure = asFailure(error);
        this.log.error(failure.message);
        this.show(undefined, remedyFor(failure) ? failure : STOPPED);
      });
    });
    return this.started;
  }

  async command<Result>(name: string, argument: object, watching?: Watching): Promise<Result> {
    const token = randomUUID();
    if (watching) {
      this.watching.set(token, watching);
      this.countBusy(1);
    }
    let progress: vscode.Disposable | undefined;
    try {
      await this.started;
      const client = this.client;
      if (!client?.isRunning()) {
        const { code, message } = this.problem ?? STOPPED;
        throw new Failure(code, message);
      }
      progress = client.onProgress<{ message?: string; percentage?: number }>(
        {} as never,
        token,
        ({ message, percentage }) => {
          if (message)
            watching?.onProgress?.(percentage ? `${message} ${String(percentage)}%` : message);
        },
      );
      const params = { command: name, arguments: [{ ...argument, token }], workDoneToken: token };
      const cancel = watching?.cancel ?? new vscode.CancellationTokenSource().token;
      return await client.sendRequest<Result>("workspace/executeCommand", params, cancel);
    } catch (error) {
      throw asFailure(error);
    } finally {
      progress?.dispose();
      if (this.watching.delete(token)) {
        this.countBusy(-1);
        void this.refresh();
      }
    }
  }

  async refresh(): Promise<void> {
    if (!this.client?.isRunning()) return;
    const status = await this.command<Status>("tacit.status", {}).catch(() => undefined);
    if (status) this.show(status, status.problem ?? undefined);
  }

  /** The settings that a workspace may choose. The others need a restart. */
  async pushSettings(): Promise<void> {
    const settings = vscode.workspace.getConfiguration("tacit");
    const learn = settings.get("pauseLearning") ? false : undefined;
    const manual = settings.get("completions.manual") ? "manual" : undefined;
    const tacit = {
      syntaxErrors: settings.get("syntaxErrors"),
      learn,
      completions: settings.get("completions.enabled") ? manual : "off",
      completionsOff: settings.get("completions.offLanguages"),
    };
    const params = { settings: { tacit } };
    if (this.client?.isRunning())
      await this.client.sendNotification("workspace/didChangeConfiguration", params);
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.announceStop();
    await client?.dispose().catch(() => undefined);
  }

  dispose(): void {
    this.changed.dispose();
    this.stopped.dispose();
    this.learned.dispose();
    this.offered.dispose();
    this.suggested.dispose();
    this.tasksChanged.dispose();
    this.asked.dispose();
  }

  private async start(): Promise<void> {
    const executable = await this.installation.find();
    this.log.info(`Starting ${executable} lsp.`);
    const { createClient } = await import("./client.js");
    const model = vscode.workspace.getConfiguration("tacit").get("model", "");
    // The client starts the server again after a crash, unless it keeps crashing.
    const client = createClient(executable, { model }, this.log, (isRunning) => {
      if (client !== this.client) return;
      if (isRunning) {
        void client.start().then(() => Promise.all([this.pushSettings(), this.refresh()]));
      } else {
        this.announceStop();
        this.show(undefined, STOPPED);
      }
    });
    client.onNotification("tacit/delta", ({ token, text }: { token: string; text: string }) => {
      this.watching.get(token)?.onText?.(text);
    });
    client.onNotification("tacit/step", (step: Step & { token: string }) => {
      this.watching.get(step.token)?.onStep?.(step);
    });
    client.onNotification("tacit/question", (question: Question) => {
      this.questions = this.questions.filter((each) => each.id !== question.id);
      const isOpen = question.choices.length > 0; // It comes again without them when it is over.
      if (isOpen) this.questions.push(question);
      this.changed.fire();
      if (isOpen) this.asked.fire(question);
    });
    client.onNotification("tacit/suggestion", (suggestion: Suggestion | ManyFiles) => {
      this.suggested.fire(suggestion);
    });
    client.onNotification("tacit/tasksChanged", () => {
      this.tasksChanged.fire();
    });
    client.onNotification("tacit/statusChanged", () => void this.refresh());
    client.onNotification("tacit/nextEdit", (offer: NextEdit) => {
      this.offered.fire(offer);
    });
    client.onNotification("tacit/lessonsChanged", () => {
      this.learned.fire();
    });
    this.client = client;
    await client.start();
  }

  /** Its questions and its suggestions go with the server. */
  private announceStop(): void {
    this.questions = [];
    this.stopped.fire();
  }

  private countBusy(change: number): void {
    this.busy += change;
    this.changed.fire();
  }

  private show(status: Status | undefined, problem: Problem | undefined): void {
    this.status = status;
    this.problem = problem;
    this.changed.fire();
  }
}
