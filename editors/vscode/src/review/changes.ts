/** What the agent proposes: the files of a turn or a task, reviewed one after another. */

import * as vscode from "vscode";
import type { ListedFile } from "../chat/messages";
import { nameOf, toRange } from "../places";
import type { FileSuggestion, ManyFiles, Suggestion } from "../protocol";
import type { Server } from "../server";
import { linesOf } from "../text";
import type { Arrival, Reviews } from "./reviews";
import { keepingSaved } from "./saving";

export class Changes implements vscode.Disposable {
  /** The ids of each whole Suggestion's files. An ordinary one is its own only file. */
  private readonly wholes = new Map<string, string[]>();
  private readonly listed = new Map<string, ListedFile>();
  private readonly pending = new Map<string, FileSuggestion>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly reviews: Reviews,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      server.onSuggestion((suggestion) => {
        if (this.wholes.has(suggestion.id)) this.add(suggestion);
        else if (this.listed.has(suggestion.id)) this.update(suggestion);
      }),
      server.onDidStop(() => {
        for (const file of this.pending.values()) this.update({ ...file, state: "ignored" });
      }),
    );
  }

  add(suggestion: Suggestion | ManyFiles): void {
    // Doing without a lesson gives a file a new id.
    this.wholes.set(
      suggestion.id,
      filesOf(suggestion).map((file) => file.id),
    );
    this.update(suggestion);
  }

  list(whole: string): ListedFile[] {
    return (this.wholes.get(whole) ?? []).flatMap((id) => this.listed.get(id) ?? []);
  }

  /** Without `id`, the first file that waits. A decision goes on to the next. */
  async review(whole: string, id?: string, user: Arrival = "clicked"): Promise<boolean> {
    const file = id === undefined ? this.waiting(whole)[0] : this.pending.get(id);
    if (!file) return false;
    await completeTexts(file);
    const next = () => {
      const ids = this.wholes.get(whole) ?? [];
      const later = ids.slice(ids.indexOf(file.id) + 1).find((each) => this.pending.has(each));
      return this.review(whole, later);
    };
    const show = (other: string) => this.review(whole, other);
    await this.reviews.showFile(file, { isAlone: file.id === whole, next, show }, user);
    return true;
  }

  /** Without `id`, all that waits. */
  async decide(decision: "accept" | "reject", whole: string, id?: string): Promise<void> {
    const files = this.waiting(whole).filter((file) => id === undefined || file.id === id);
    const open = files.flatMap((file) => this.reviews.find(file.id) ?? []);
    // Through its review, which knows what the user has made of the proposal.
    if (open[0] && files.length === 1) return this.reviews[decision](open[0]);
    if (!files.length) return;
    const send = () => this.server.command(`tacit.${decision}`, { id: id ?? whole });
    if (decision === "accept")
      for (const review of open) this.reviews.requireUnedited(review, "Accept that file first.");
    await (decision === "accept" ? keepingSaved(files, send) : send());
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private waiting(whole: string): FileSuggestion[] {
    return (this.wholes.get(whole) ?? []).flatMap((id) => this.pending.get(id) ?? []);
  }

  private update(suggestion: Suggestion | ManyFiles): void {
    for (const file of filesOf(suggestion)) {
      const known = this.listed.get(file.id);
      // A list of tasks may have been made before a decision that was announced first.
      if (known && known.state !== "pending") continue;
      // A decided file has no hunks left to count.
      this.listed.set(file.id, { ...(known ?? listing(file)), state: file.state });
      if (file.state === "pending") this.pending.set(file.id, file);
      else this.pending.delete(file.id);
    }
    this.changed.fire();
  }
}

function filesOf(suggestion: Suggestion | ManyFiles): FileSuggestion[] {
  if ("files" in suggestion) return suggestion.files;
  const name = nameOf(vscode.Uri.parse(suggestion.target.uri));
  const kind = suggestion.edit.documentChanges?.[0]?.kind === "create" ? "create" : "edit";
  return [{ name, kind, ...suggestion }];
}

function listing({ id, name, kind, newUri, state, hunks, before }: FileSuggestion): ListedFile {
  let added = 0;
  let removed = 0;
  for (const { range, newText } of hunks) {
    added += linesOf(newText).length;
    removed += range.end.line - range.start.line + Math.sign(range.end.character);
  }
  if (kind === "delete") [added, removed] = [0, linesOf(before ?? "").length];
  const newName = newUri && nameOf(vscode.Uri.parse(newUri));
  return { id, name, kind, newName, state, added, removed };
}

/** An ordinary Suggestion comes without them, and is first shown while its hunks still fit. */
async function completeTexts(file: FileSuggestion): Promise<void> {
  if (file.before !== undefined || file.kind !== "edit") return;
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(file.target.uri));
  let text = document.getText();
  file.before = text;
  for (const { range, newText } of [...file.hunks].reverse()) {
    const { start, end } = toRange(range);
    text = text.slice(0, document.offsetAt(start)) + newText + text.slice(document.offsetAt(end));
  }
  file.after = text;
}
