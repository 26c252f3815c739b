/** The Suggestions that wait for a decision: at most one between the lines of each document. */

import * as path from "node:path";
import * as vscode from "vscode";
import { asFailure, Failure } from "../failure";
import { CELL, nameOf, SCHEMES, toRange } from "../places";
import type { FileSuggestion, Influence, Suggestion } from "../protocol";
import type { Server } from "../server";
import { asPlainText, oneLine } from "../text";
import { Display } from "./display";
import type { Panel, Panels } from "./panels";
import { isSideOf, PROPOSAL, Proposals, tabsOf } from "./proposals";
import { keepingSaved } from "./saving";

export interface Review {
  suggestion: Suggestion;
  /** Absent where the diff editor shows it: for a new file, and for a notebook's cell. */
  display?: Display;
  original: string;
  proposal?: vscode.TextDocument;
  isPartlyDecided: boolean;
  /** For one of the agent's files. */
  part?: Part & { file: FileSuggestion };
  /** Its `proposal` is the whole file, and cannot be edited. */
  isComparison?: boolean;
  closing?: Promise<void>;
}

export interface Part {
  isAlone: boolean;
  /** Shows the next file that waits. False if there is none. */
  next: () => Promise<boolean>;
  show: (id: string) => Promise<boolean>;
}

/** The user clicked to see it, is still waiting where they asked for it, or has gone on working. */
export type Arrival = "clicked" | "waiting" | "elsewhere";

const LENSES = [
  ["$(check) Accept", "tacit.acceptAll"],
  ["$(close) Reject", "tacit.rejectAll"],
  ["Reject with Reason", "tacit.rejectWithReason"],
  ["Refine", "tacit.refine"],
  ["Edit Proposal", "tacit.editProposal"],
  ["Next File", "tacit.nextFile"],
] as const;
const LESSON_LENS = ["$(mortar-board) Without the Lesson", "tacit.withoutLesson"] as const;
const WITHOUT = { skip: "Not this time", exclude: "Not in this folder", mute: "Never" };

export class Reviews implements vscode.Disposable, vscode.CodeLensProvider {
  private readonly all = new Set<Review>();
  private readonly byUri = new Map<string, Review>();
  private readonly proposals = new Proposals();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable[];
  readonly onDidChangeCodeLenses = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly panels: Panels,
  ) {
    this.subscriptions = [
      vscode.workspace.registerFileSystemProvider(PROPOSAL, this.proposals, {
        isCaseSensitive: true,
      }),
      vscode.languages.registerCodeLensProvider(
        SCHEMES.map((scheme) => ({ scheme })),
        this,
      ),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        // Between two editors there is briefly none, and the review's keys must go on working.
        if (editor) this.update();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        this.byUri.get(document.uri.toString())?.display?.follow(contentChanges);
      }),
      server.onDidStop(() => {
        if (this.all.size)
          warn("The server stopped, so its suggestions can no longer be accepted. Ask again.");
        for (const review of this.all) void this.giveUp(review);
      }),
      // The agent's files are also decided from their list, and replaced by its next turn.
      server.onSuggestion(({ id, state }) => {
        const review = this.find(id);
        if (!review?.part || state === "pending") return;
        void (["refined", "ignored"].includes(state) ? this.giveUp(review) : this.close(review));
      }),
    ];
  }

  /** The review of the panel whose button was pressed, or else of the active editor. */
  current(panel?: Panel): Review | undefined {
    const uri = (panel?.uri ?? vscode.window.activeTextEditor?.document.uri)?.toString();
    const edited = [...this.all].find((each) => each.proposal && isSideOf(each.proposal, uri));
    return uri === undefined ? undefined : (this.byUri.get(uri) ?? edited);
  }

  find(id: string): Review | undefined {
    return [...this.all].find((each) => each.suggestion.id === id);
  }

  /** One of the agent's files. It never takes the place of another review. */
  async showFile(file: FileSuggestion, part: Part, user: Arrival): Promise<void> {
    const open = this.find(file.id);
    if (open?.proposal && (!open.display || tabsOf(open.proposal).length))
      return this.proposals.show(open.proposal, false);
    if (open?.display) {
      moveTo(await reveal(open.display.document), open.display.hunks[0]?.line);
      return;
    }
    const uri = vscode.Uri.parse(file.target.uri);
    const document =
      file.kind === "edit" ? await vscode.workspace.openTextDocument(uri) : undefined;
    // The hunks' lines are those of `before`.
    const isStale = !!document && !isSameText(document.getText(), file.before);
    const isTaken = this.byUri.has(uri.toString());
    if (!isStale && !isTaken && (document || file.kind === "create"))
      return this.show(file, user, { ...part, file });

    const review: Review = {
      suggestion: file,
      original: "",
      isPartlyDecided: false,
      part: { ...part, file },
      isComparison: true,
    };
    this.all.add(review);
    const name = path.posix.basename(uri.path);
    const after = file.after ?? file.target.newText;
    const title = `${name} (${deedOf(file)})`;
    review.proposal = await this.proposals.compare(file.id, name, title, file.before ?? "", after);
    await this.proposals.show(review.proposal, user === "elsewhere");
    this.update();
    if (isStale) warn(`${file.name} has changed since. Your change is kept.`);
    explain(file);
  }

  /** It takes the focus only after a click, and the cursor only from a user who is still waiting. */
  async show(
    suggestion: Suggestion,
    user: Arrival = "clicked",
    part?: Review["part"],
  ): Promise<void> {
    const uri = vscode.Uri.parse(suggestion.target.uri);
    const earlier = this.byUri.get(uri.toString());
    const isPartlyDecided = earlier?.suggestion.id === suggestion.id;
    if (earlier?.part && !isPartlyDecided && editedText(earlier) !== undefined) {
      earlier.display?.dispose(); // It goes on in the tab where the user has edited it.
      earlier.display = undefined;
    } else if (earlier) await this.close(earlier);
    const review: Review = { suggestion, original: "", isPartlyDecided, part };
    this.all.add(review);
    this.byUri.set(uri.toString(), review);
    const isNew = (part?.file ?? suggestion.edit.documentChanges?.[0])?.kind === "create";
    const document = isNew ? undefined : await vscode.workspace.openTextDocument(uri);
    review.original = document?.getText(toRange(suggestion.target.range)) ?? "";
    // A notebook's cell has no room for panels.
    if (!document || uri.scheme === CELL) {
      await this.editProposal(review, user === "elsewhere");
      explain(suggestion);
      return;
    }
    review.display = new Display(document, suggestion, this.panels);
    this.update();
    const editor = user === "clicked" ? await reveal(document) : vscode.window.activeTextEditor;
    if (user !== "elsewhere" && editor?.document === document) {
      moveTo(editor, review.display.nearest(editor.selection.active.line)?.line);
    } else if (!vscode.window.visibleTextEditors.some((each) => each.document === document)) {
      const message = `Tacit: a suggestion waits in ${asPlainText(path.posix.basename(uri.path))}.`;
      void vscode.window
        .showInformationMessage(message, "Show")
        .then((yes) => yes && reveal(document));
    }
  }

  async accept(review: Review, hunk?: string): Promise<void> {
    if (hunk) this.requireUnedited(review, "Accept it whole.");
    await this.decide(
      review,
      "tacit.accept",
      hunk ? { hunks: [hunk] } : { text: editedText(review) },
    );
  }

  requireUnedited(review: Review, advice: string): void {
    if (editedText(review) !== undefined)
      throw new Failure("edited", `You have edited the proposal. ${advice}`);
  }

  /** What comes of it is an ordinary Suggestion, which would take the other's place. */
  requireNoOther(review: Review): void {
    const shown = this.byUri.get(vscode.Uri.parse(review.suggestion.target.uri).toString());
    if (shown && shown !== review && !isOneOfMany(review))
      throw new Failure("busy", "This file has another suggestion. Accept or reject that first.");
  }

  async reject(review: Review, hunk?: string, reason?: string): Promise<void> {
    await this.decide(review, "tacit.reject", { hunks: hunk && [hunk], reason });
  }

  async editProposal(review: Review, preserveFocus = false): Promise<void> {
    if (review.isPartlyDecided) {
      throw new Failure(
        "partly_decided",
        "Part of this is decided. Accept the rest, then edit the file.",
      );
    }
    const { id, target } = review.suggestion;
    const uri = vscode.Uri.parse(target.uri);
    // Under its notebook's name, a cell would be opened as a notebook.
    const name = uri.scheme === CELL ? "cell" : path.posix.basename(uri.path);
    review.proposal ??= await this.proposals.create(id, name, review.original, target.newText);
    const original = vscode.workspace.textDocuments.find(
      (each) => each.uri.toString() === uri.toString(),
    );
    if (original)
      await vscode.languages.setTextDocumentLanguage(review.proposal, original.languageId);
    await this.proposals.show(review.proposal, preserveFocus);
  }

  /** Not this time, not in this folder, or never. */
  async doWithoutLesson(review: Review): Promise<void> {
    this.requireNoOther(review);
    this.requireUnedited(review, "Take the lesson's change out there.");
    const { suggestion } = review;
    const items = rewritesOf(suggestion).flatMap(({ id, text }) =>
      Object.entries(WITHOUT).map(([action, label]) => ({
        label,
        description: oneLine(text),
        action,
        id,
      })),
    );
    if (!items.length) throw new Failure("no_lesson", "No lesson rewrote this suggestion.");
    const choice = await vscode.window.showQuickPick(items, {
      title: "Tacit: do without a lesson",
    });
    if (!choice) return;
    const request = { action: choice.action, id: choice.id, suggestion: suggestion.id };
    const result = await this.server.command<{ suggestion: Suggestion }>("tacit.lessons", request);
    if (!(await review.part?.show(result.suggestion.id))) await this.show(result.suggestion);
  }

  nextHunk(review: Review): void {
    const editor = vscode.window.activeTextEditor;
    const hunks = review.display?.hunks ?? [];
    const next = hunks.find((each) => each.line > (editor?.selection.active.line ?? 0)) ?? hunks[0];
    if (!editor || !next) return;
    next.panel.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    moveTo(editor, next.line);
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const review = this.byUri.get(document.uri.toString());
    const line = review?.display?.hunks[0]?.line;
    if (!review || line === undefined) return [];
    const range = new vscode.Range(line, 0, line, 0);
    const unfit = isOneOfMany(review) ? "tacit.refine" : "tacit.nextFile";
    const lenses = [
      ...LENSES.filter(([, command]) => command !== unfit),
      ...(rewritesOf(review.suggestion).length ? [LESSON_LENS] : []),
    ];
    return lenses.map(([title, command]) => new vscode.CodeLens(range, { title, command }));
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.subscriptions).dispose();
  }

  private async decide(review: Review, command: string, choice: object): Promise<void> {
    const { id, target, warnings } = review.suggestion;
    const { part } = review;
    const send = () => this.server.command<Suggestion>(command, { id, ...choice });
    let after: Suggestion;
    try {
      after = await (part && command === "tacit.accept" ? keepingSaved([part.file], send) : send());
    } catch (error) {
      if (["unknown_suggestion", "already_decided"].includes(asFailure(error).code))
        await this.close(review);
      throw error;
    }
    if (after.state === "pending") return this.show(after, "clicked", part);
    await this.close(review);
    const isThere = after.state === "accepted" ? part?.file.kind !== "delete" : !!review.display;
    const hasNext = await part?.next();
    if (!hasNext && isThere) {
      const uri = vscode.Uri.parse(part?.file.newUri ?? target.uri);
      await reveal(await vscode.workspace.openTextDocument(uri));
    }
    for (const warning of after.warnings.filter((each) => !warnings.includes(each))) warn(warning);
  }

  private giveUp(review: Review): Promise<void> {
    if (editedText(review)) review.proposal = undefined; // Its tab stays, to copy from.
    return this.close(review);
  }

  /** A decision is both announced and answered, and either may come first. */
  private close(review: Review): Promise<void> {
    const uri = vscode.Uri.parse(review.suggestion.target.uri).toString();
    if (this.byUri.get(uri) === review) this.byUri.delete(uri);
    this.all.delete(review);
    review.closing ??= this.takeDown(review);
    return review.closing;
  }

  private async takeDown({ display, proposal }: Review): Promise<void> {
    display?.dispose();
    if (proposal) await this.proposals.close(proposal);
    this.update();
  }

  private update(): void {
    const current = this.current();
    void vscode.commands.executeCommand("setContext", "tacit.reviewing", !!current);
    void vscode.commands.executeCommand("setContext", "tacit.reviewingFiles", isOneOfMany(current));
    for (const review of this.byUri.values()) review.display?.paint();
    this.changed.fire();
  }
}

/** In the editor that has it open, with the keyboard's focus, so that the review's keys work. */
export function reveal(document: vscode.TextDocument): Thenable<vscode.TextEditor> {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const viewColumn = editors.find((editor) => editor?.document === document)?.viewColumn;
  return vscode.window.showTextDocument(document, { viewColumn });
}

export function isOneOfMany(review: Review | undefined): boolean {
  return !!review?.part && !review.part.isAlone;
}

/** Closing the proposal's tab sets its edits aside. */
function editedText({ proposal, suggestion, isComparison }: Review): string | undefined {
  if (!proposal || isComparison || !tabsOf(proposal).length) return undefined;
  return isSameText(proposal.getText(), suggestion.target.newText) ? undefined : proposal.getText();
}

function isSameText(one: string, other = ""): boolean {
  const plain = (text: string) => text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  return plain(one) === plain(other);
}

function deedOf({ kind, newUri }: FileSuggestion): string {
  if (newUri) return `Tacit moves it to ${nameOf(vscode.Uri.parse(newUri))}`;
  return kind === "delete" ? "Tacit deletes it" : "Tacit's proposal";
}

/** What the panels would have said, where a diff editor stands in for them. */
function explain(suggestion: Suggestion): void {
  for (const warning of suggestion.warnings) warn(warning);
  for (const { text, lines } of rewritesOf(suggestion)) {
    const where = lines.map((line) => line + 1).join(", ");
    void vscode.window.showInformationMessage(
      asPlainText(`Tacit: line ${where} follows your lesson ${text}`),
    );
  }
}

function rewritesOf(suggestion: Suggestion): Influence[] {
  return suggestion.lessons.filter((each) => each.kind === "rewrite");
}

function moveTo(editor: vscode.TextEditor, line: number | undefined): void {
  if (line === undefined) return;
  editor.selection = new vscode.Selection(line, 0, line, 0);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

function warn(warning: string): void {
  void vscode.window.showWarningMessage(`Tacit: ${asPlainText(warning)}`);
}
