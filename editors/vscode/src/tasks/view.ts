/** The Tasks view: what the agent does in the background, and the files that come of it. */

import * as vscode from "vscode";
import { type ListedFile, outcomeOf, titleOf } from "../chat/messages";
import { Failure, showFailure } from "../failure";
import { currentFolder } from "../places";
import type { Task } from "../protocol";
import type { Changes } from "../review/changes";
import type { Server } from "../server";
import { asPlainText, plainLabel } from "../text";

type Row = Task | (ListedFile & { task: Task });

const ICONS: Record<Task["state"], [string, string?]> = {
  idle: ["circle-large-outline"],
  working: ["loading~spin"],
  "needs input": ["bell-dot", "list.warningForeground"],
  finished: ["pass", "testing.iconPassed"],
  error: ["error", "list.errorForeground"],
};
const FILE_ICONS = {
  edit: "diff-modified",
  create: "diff-added",
  delete: "diff-removed",
  move: "diff-renamed",
};

export class TasksView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("tacit.tasksView", {
    treeDataProvider: this,
  });
  private readonly subscriptions: vscode.Disposable;
  private tasks: Task[] = [];
  private drawn = "[]";

  constructor(
    private readonly server: Server,
    private readonly changes: Changes,
  ) {
    const refresh = () => this.ask({}).catch(() => undefined);
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.changed,
      this.view.onDidChangeVisibility(({ visible }) => visible && refresh()),
      server.onTasksChanged(refresh),
      server.onDidStop(() => {
        this.show([]);
      }),
      changes.onDidChange(() => {
        this.redraw();
      }),
    );
  }

  getChildren(row?: Row): Row[] {
    if (!row) return this.tasks;
    return "task" in row ? [] : this.filesOf(row).map((file) => ({ ...file, task: row }));
  }

  getParent(row: Row): Row | undefined {
    return "task" in row ? row.task : undefined;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const command = { title: "Open", command: "tacit.openTask", arguments: [row] };
    if ("task" in row) {
      const added = row.added ? ` +${String(row.added)}` : "";
      const removed = row.removed ? ` \u2212${String(row.removed)}` : "";
      return Object.assign(new vscode.TreeItem(plainLabel(titleOf(row))), {
        id: row.id,
        description: outcomeOf(row) ?? row.kind + added + removed,
        iconPath: new vscode.ThemeIcon(FILE_ICONS[row.kind]),
        command,
      });
    }
    const [icon, colour] = ICONS[row.state];
    const { None, Expanded } = vscode.TreeItemCollapsibleState;
    const state = row.suggestion ? "to review" : row.state;
    return Object.assign(new vscode.TreeItem(plainLabel(row.title)), {
      // VS Code would keep a row that has gained files as closed as it was without them.
      id: row.suggestion?.id ? `${row.id} ${row.suggestion.id}` : row.id,
      description: row.state === "working" && row.detail ? plainLabel(row.detail) : state,
      tooltip: [row.title, row.state, reportOf(row)].join("\n"),
      contextValue: state,
      iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
      collapsibleState: row.suggestion ? Expanded : None,
      command: row.suggestion ? undefined : command,
    });
  }

  async start(): Promise<void> {
    const message = await vscode.window.showInputBox({
      title: "Tacit: what should the task do?",
      prompt: "It works on a copy of the repository, and you review the result.",
      ignoreFocusOut: true,
    });
    if (!message?.trim()) return;
    await this.ask({ action: "start", message, uri: currentFolder()?.toString() });
  }

  async open(row: Row): Promise<void> {
    if ("task" in row) await this.review(row.task, row.id);
    else if (row.state === "needs input")
      await vscode.commands.executeCommand("tacit.showQuestions");
    else if (isOver(row)) {
      const options = { modal: true, detail: asPlainText(reportOf(row)) };
      await vscode.window.showInformationMessage(asPlainText(row.title), options);
    }
  }

  async review(row?: Task, file?: string): Promise<void> {
    const task = row ?? (await this.pick("review", (each) => !!each.suggestion));
    if (!task) return;
    await this.ask({}); // For the hunks as they lie in the files now.
    if (task.suggestion) await this.changes.review(task.suggestion.id, file);
  }

  async accept(row?: Task): Promise<void> {
    const task = row ?? (await this.pick("accept", (each) => !!each.suggestion));
    if (task?.suggestion) await this.changes.decide("accept", task.suggestion.id);
  }

  async cancel(row?: Task): Promise<void> {
    const task = row ?? (await this.pick("cancel", (each) => !isOver(each)));
    if (task) await this.ask({ action: "cancel", id: task.id });
  }

  async dismiss(row?: Task): Promise<void> {
    const task = row ?? (await this.pick("dismiss", isOver));
    if (!task) return;
    const question = "Dismiss this task, and the changes that you have not reviewed?";
    const options = { modal: true, detail: asPlainText(task.title) };
    if (!task.suggestion || (await vscode.window.showWarningMessage(question, options, "Dismiss")))
      await this.ask({ action: "dismiss", id: task.id });
  }

  titleOf(id: string): string | undefined {
    return this.tasks.find((task) => task.id === id)?.title;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** The palette passes no row, and nor does a click that falls into a refresh of the view. */
  private async pick(action: string, fits: (task: Task) => boolean): Promise<Task | undefined> {
    const items = this.tasks
      .filter(fits)
      .map((task) => ({ label: plainLabel(task.title), description: task.state, task }));
    if (!items.length) throw new Failure("no_task", `There is no task to ${action}.`);
    const title = `Tacit: ${action} which task?`;
    return (await vscode.window.showQuickPick(items, { title }))?.task;
  }

  private async ask(request: object): Promise<void> {
    this.show((await this.server.command<{ tasks: Task[] }>("tacit.tasks", request)).tasks);
  }

  private show(tasks: Task[]): void {
    const earlier = new Map(this.tasks.map((task) => [task.id, task]));
    this.tasks = tasks;
    for (const { suggestion } of tasks) if (suggestion) this.changes.add(suggestion);
    this.redraw();
    for (const task of tasks) {
      const before = earlier.get(task.id);
      if (!before) this.view.reveal(task, { select: false }).then(undefined, () => undefined);
      if (isOver(task) && !(before && isOver(before))) this.announce(task).catch(showFailure);
    }
  }

  private async announce(task: Task): Promise<void> {
    if (task.state === "error" && this.view.visible) return;
    const end = task.state === "error" ? "has failed" : "has finished";
    const words = [`Tacit: the task "${task.title}" ${end}.`, ...(task.suggestion?.warnings ?? [])];
    const message = asPlainText(words.join(" "));
    if (await vscode.window.showInformationMessage(message, task.suggestion ? "Review" : "Show"))
      await (task.suggestion ? this.review(task) : this.open(task));
  }

  private redraw(): void {
    const rows = this.tasks.map((task) => ({ ...task, suggestion: this.filesOf(task) }));
    const drawn = JSON.stringify(rows);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    this.changed.fire();
  }

  private filesOf({ suggestion }: Task): ListedFile[] {
    return suggestion ? this.changes.list(suggestion.id) : [];
  }
}

function isOver({ state }: Task): boolean {
  return state === "finished" || state === "error";
}

function reportOf({ state, detail, reply }: Task): string {
  return state === "finished" && reply ? reply : detail;
}
