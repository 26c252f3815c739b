/** Activation: wiring the parts to commands. Nothing here waits for the server. */

import * as vscode from "vscode";
import { newChat } from "./chat/history";
import { ChatView } from "./chat/view";
import { writeCommitMessage } from "./commit";
import { Completions } from "./completions";
import { Failure, showFailure } from "./failure";
import { Installation } from "./installation";
import { LessonsView } from "./lessons/view";
import { codeEditor, here } from "./places";
import type { ChatResult, EditRequest, Lesson, Suggestion, Task, Where } from "./protocol";
import { Repeats } from "./repeats";
import { Changes } from "./review/changes";
import { InlineChat } from "./review/inline";
import { type Panel, Panels } from "./review/panels";
import { Prompt } from "./review/prompt";
import { isOneOfMany, type Review, Reviews } from "./review/reviews";
import { Server } from "./server";
import { openWalkthrough, Setup } from "./setup";
import { showStatus } from "./status";
import { TasksView } from "./tasks/view";

type Commands = Record<string, (argument: never) => unknown>;

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Tacit", { log: true });
  const installation = new Installation(context, log);
  const server = new Server(installation, log);
  running = server;
  const setup = new Setup(installation, server, log);
  const panels = new Panels();
  const reviews = new Reviews(server, panels);
  const prompt = new Prompt();
  const inline = new InlineChat(server, prompt, panels, reviews);
  const changes = new Changes(server, reviews);
  const tasks = new TasksView(server, changes);
  const chat = new ChatView(context, server, reviews, changes, tasks);
  const lessons = new LessonsView(server);
  const completions = new Completions(server);
  const repeats = new Repeats(server);

  const commands: Commands = {
    ...editingCommands(inline, prompt, reviews),
    ...reviewCommands(inline, reviews),
    ...chatCommands(chat),
    ...lessonCommands(lessons),
    ...taskCommands(tasks),
    toggleCompletions: () => completions.toggle(),
    toggleCompletionsForLanguage: () => completions.toggleLanguage(),
    toggleManualCompletions: () => completions.toggleManual(),
    complete: () => completions.ask(),
    nextEdit: () => repeats.next(),
    "action.repeat": (request: Where & { reach: string }) => repeats.repeat(request),
    ...chatFileCommands(server, reviews, changes),
    commitMessage: (clicked?: vscode.SourceControl) => writeCommitMessage(server, clicked),
    install: () => setup.install(),
    setUp: () => setup.setUp(),
    chooseModel: () => setup.chooseModel(),
    restart: () => server.restart(),
    showLog: () => {
      log.show();
    },
    openSettings: () =>
      vscode.commands.executeCommand("workbench.action.openSettings", "@ext:tacit.tacit"),
    getStarted: openWalkthrough,
  };
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`tacit.${name}`, async (argument: never) => {
        try {
          await run(argument);
        } catch (error) {
          void showFailure(error);
        }
      }),
    ),
    vscode.window.registerWebviewViewProvider("tacit.chatView", chat, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("tacit")) void server.pushSettings();
      if (change.affectsConfiguration("tacit.completions")) void server.refresh();
      if (["tacit.path", "tacit.model"].some((name) => change.affectsConfiguration(name)))
        void server.restart();
    }),
    // `tacit setup` may have run in a terminal, or the model server come up.
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused && server.problem) void server.refresh();
    }),
    server.onDidChange(() => {
      void vscode.commands.executeCommand("setContext", "tacit.installed", !!server.status);
      void vscode.commands.executeCommand("setContext", "tacit.ready", !!server.status?.window);
    }),
    showStatus(server),
    completions,
    repeats,
    lessons,
    tasks,
    changes,
    reviews,
    prompt,
    panels,
    server,
    log,
  );
  void server.restart().then(async () => {
    if (server.problem) await showFailure(new Failure(server.problem.code, server.problem.message));
  });
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function editingCommands(inline: InlineChat, prompt: Prompt, reviews: Reviews): Commands {
  const withIntent = (intent: string) => () => inline.edit({ ...here(), intent });
  return {
    inlineChat: () => {
      const review = reviews.current();
      const line = vscode.window.activeTextEditor?.selection.active.line ?? 0;
      const isAtIt =
        review && (!codeEditor() || (!isOneOfMany(review) && review.display?.covers(line)));
      return isAtIt ? inline.refine(review) : inline.edit(here());
    },
    fix: withIntent("fix"),
    document: withIntent("document"),
    addTypes: withIntent("types"),
    simplify: withIntent("simplify"),
    generate: withIntent("generate"),
    writeTests: withIntent("test"),
    cancel: (panel?: Panel) => {
      inline.cancel(panel);
    },
    "action.edit": (request: EditRequest) => inline.edit(request),
    "prompt.send": (reply: vscode.CommentReply) => {
      prompt.send(reply);
    },
  };
}

function reviewCommands(inline: InlineChat, reviews: Reviews): Commands {
  /** A panel's button passes the panel, an editor's title bar a URI, and a key nothing. */
  const on = (act: (review: Review, hunk?: string) => unknown) => (from?: Panel | vscode.Uri) => {
    const panel = from instanceof vscode.Uri ? undefined : from;
    const review = reviews.current(panel);
    if (!review) throw new Failure("no_suggestion", "This file has no suggestion to review.");
    const line = vscode.window.activeTextEditor?.selection.active.line ?? 0;
    const hunk =
      review.display?.hunks.find((each) => each.panel === panel) ?? review.display?.nearest(line);
    return act(review, hunk?.id);
  };
  return {
    acceptAll: on((review) => reviews.accept(review)),
    rejectAll: on((review) => reviews.reject(review)),
    acceptHunk: on((review, hunk) => reviews.accept(review, hunk)),
    rejectHunk: on((review, hunk) => reviews.reject(review, hunk)),
    rejectWithReason: on(async (review) => {
      const reason = await vscode.window.showInputBox({ title: "Tacit: why is this not right?" });
      if (reason !== undefined) await reviews.reject(review, undefined, reason || undefined);
    }),
    nextHunk: on((review) => {
      reviews.nextHunk(review);
    }),
    nextFile: on((review) => review.part?.next()),
    refine: on((review) => inline.refine(review)),
    withoutLesson: on((review) => reviews.doWithoutLesson(review)),
    editProposal: on((review) => reviews.editProposal(review)),
  };
}

function chatCommands(chat: ChatView): Commands {
  const explain = ({ message, ...where }: Where & { message?: string }) =>
    Promise.all([chat.focus(), chat.send(message ?? "/explain", where)]);
  return {
    openChat: () => chat.focus(),
    newChat: () => chat.open(newChat()),
    chatHistory: () => chat.openEarlier(),
    showQuestions: () => chat.showQuestions(),
    explain: () => explain(here()),
    askAboutTerminal: () => chat.focus("@terminal "),
    "action.chat": explain,
  };
}

/** The lenses of a `*.tacit.md` file. */
function chatFileCommands(server: Server, reviews: Reviews, changes: Changes): Commands {
  return {
    "action.send": async (where: Where) => {
      const { suggestion } = await server.command<ChatResult>("tacit.send", where, {});
      if (!suggestion) return;
      if (!("files" in suggestion)) return reviews.show(suggestion, "waiting");
      changes.add(suggestion);
      await changes.review(suggestion.id);
    },
    "action.apply": async (block: Where) =>
      reviews.show(await server.command<Suggestion>("tacit.apply", block, {}), "waiting"),
  };
}

function taskCommands(tasks: TasksView): Commands {
  return {
    showTasks: () => vscode.commands.executeCommand("tacit.tasksView.focus"),
    startTask: () => tasks.start(),
    openTask: (row: Task) => tasks.open(row),
    reviewTask: (row?: Task) => tasks.review(row),
    acceptTask: (row?: Task) => tasks.accept(row),
    cancelTask: (row?: Task) => tasks.cancel(row),
    dismissTask: (row?: Task) => tasks.dismiss(row),
  };
}

function lessonCommands(lessons: LessonsView): Commands {
  const acting = (action: string) => (row?: Lesson) => lessons.act(action, row);
  return {
    showLessons: () => vscode.commands.executeCommand("tacit.lessonsView.focus"),
    addLesson: () => lessons.add(),
    muteLesson: acting("mute"),
    unmuteLesson: acting("unmute"),
    approveLesson: acting("approve"),
    shareLesson: acting("share"),
    shareLessonWithTeam: (row?: Lesson) => lessons.shareWithTeam(row),
    forgetLesson: acting("forget"),
  };
}
