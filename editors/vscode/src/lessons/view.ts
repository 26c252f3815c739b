/** The Lessons view: what Tacit has learned in this repository, and the evidence for it. */

import * as vscode from "vscode";
import { currentFolder } from "../places";
import type { Lesson } from "../protocol";
import type { Server } from "../server";
import { asPlainText, plainLabel } from "../text";

interface Detail {
  text: string;
  about?: string;
  tooltip?: string;
}
type Row = Lesson | Detail;

interface Shared {
  id: string;
  state: string;
  conflicts: string[];
}

const ICONS = { rewrite: "replace-all", convention: "law", note: "note", example: "diff" };
const QUESTIONS: Record<string, [string, string] | undefined> = {
  forget: ["Delete this lesson, and the observations behind it, for good?", "Forget"],
  approve: ["Use this lesson?", "Use"],
  propose: ["Send this lesson, and up to five corrections behind it, to your team?", "Send"],
};

export class LessonsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly subscriptions: vscode.Disposable;
  /** The repository on show, which is the one that a button acts on. */
  private uri?: string;

  constructor(private readonly server: Server) {
    const refresh = () => {
      this.changed.fire();
    };
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerTreeDataProvider("tacit.lessonsView", this),
      server.onDidLearn(refresh),
      vscode.window.onDidChangeActiveTextEditor(refresh),
      // `tacit lessons` may have run in a terminal.
      vscode.window.onDidChangeWindowState(refresh),
    );
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (row) return "id" in row ? detailsOf(row) : [];
    this.uri = currentPlace();
    return this.ask({}).catch(() => []);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const item = new vscode.TreeItem(plainLabel(row.text));
    if (!("id" in row))
      return Object.assign(item, { description: row.about, tooltip: row.tooltip });
    const isActive = row.state === "active";
    return Object.assign(item, {
      id: row.id,
      description: isActive ? row.language : row.state,
      tooltip: `${row.text}\n${recordOf(row)}`,
      contextValue: row.state,
      iconPath: new vscode.ThemeIcon(isActive ? ICONS[row.kind] : "circle-slash"),
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    });
  }

  async add(): Promise<void> {
    const text = await vscode.window.showInputBox({
      title: "Tacit: what should the model know in this repository?",
      placeHolder: "We use pytest, never unittest.",
    });
    if (!text) return;
    this.uri = currentPlace();
    await this.ask({ action: "add", text });
    this.changed.fire();
  }

  /** From a row's button, or from the palette, which asks for the lesson. */
  async act(action: string, row?: Lesson): Promise<void> {
    const lesson = row ?? (await this.pick(action));
    if (!lesson || !(await isMeant(action, lesson))) return;
    await this.ask({ action, id: lesson.id });
    this.changed.fire();
    if (action === "share") {
      void vscode.window.showInformationMessage(
        "Tacit: the lesson is now in .tacit/lessons.toml. Commit that file to share it.",
      );
    }
  }

  async shareWithTeam(row?: Lesson): Promise<void> {
    const lesson = row ?? (await this.pick("propose"));
    if (!lesson || !(await isMeant("propose", lesson))) return;
    const request = { action: "share", team: true, id: lesson.id, uri: this.uri };
    const { shared } = await this.server.command<{ shared: Shared }>("tacit.lessons", request, {});
    this.changed.fire();
    const conflicts = shared.conflicts.length
      ? ` It conflicts with ${shared.conflicts.join(", ")}, so a maintainer must decide.`
      : "";
    void vscode.window.showInformationMessage(
      asPlainText(`Tacit: the team has it as ${shared.id}, ${shared.state}.${conflicts}`),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.changed.dispose();
  }

  private async pick(action: string): Promise<Lesson | undefined> {
    this.uri = currentPlace();
    const items = (await this.ask({})).map((lesson) => ({
      label: plainLabel(lesson.text),
      description: recordOf(lesson),
      lesson,
    }));
    return (await vscode.window.showQuickPick(items, { title: `Tacit: ${action} which lesson?` }))
      ?.lesson;
  }

  private async ask(request: object): Promise<Lesson[]> {
    const argument = { ...request, uri: this.uri };
    return (await this.server.command<{ lessons: Lesson[] }>("tacit.lessons", argument)).lessons;
  }
}

function currentPlace(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return (uri?.scheme === "file" ? uri : currentFolder())?.toString();
}

/** A row shows only the start of a lesson, so some actions show all of it first. */
async function isMeant(action: string, lesson: Lesson): Promise<boolean> {
  const asking = QUESTIONS[action];
  if (!asking) return true;
  const [question, answer] = asking;
  const detail = asPlainText([lesson.text, ...lesson.limits].join("\n"));
  return !!(await vscode.window.showWarningMessage(question, { modal: true, detail }, answer));
}

function recordOf({ kind, state, origin, count, kept, changed }: Lesson): string {
  const source =
    origin === "corrections" ? `${String(count)} correction${count === 1 ? "" : "s"}` : origin;
  const rate = kept + changed ? `, kept ${String(kept)} of ${String(kept + changed)}` : "";
  return `${state} ${kind} from ${source}${rate}`;
}

function detailsOf(lesson: Lesson): Detail[] {
  return [
    ...[recordOf(lesson), ...lesson.limits].map((text) => ({ text })),
    ...lesson.evidence.map(({ path, time, before, after }) => ({
      text: `${before} -> ${after}`,
      about: path,
      tooltip: `${path}, ${time.slice(0, 10)}\n\n${before}\n\nbecame\n\n${after}`,
    })),
  ];
}
