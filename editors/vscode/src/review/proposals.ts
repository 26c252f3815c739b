/** A proposal that the user can edit in a diff editor. It lives in memory, so saving is harmless. */

import { randomUUID } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";

export const PROPOSAL = "tacit-proposal";

export class Proposals implements vscode.FileSystemProvider {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  private readonly files = new Map<string, { content: Uint8Array; mtime: number }>();
  private readonly comparisons = new Map<string, string>();

  create(id: string, name: string, before: string, after: string): Thenable<vscode.TextDocument> {
    const uri = vscode.Uri.from({ scheme: PROPOSAL, path: `/proposal/${name}`, query: id });
    this.writeFile(originalOf(uri), Buffer.from(before));
    this.writeFile(uri, Buffer.from(after));
    return vscode.workspace.openTextDocument(uri);
  }

  /** Two texts that are only to be read, under a title that says what accepting does. */
  compare(
    id: string,
    name: string,
    title: string,
    before: string,
    after: string,
  ): Thenable<vscode.TextDocument> {
    // VS Code may still hold the texts of an earlier one under the same address.
    const query = `${id}-${randomUUID()}`;
    this.comparisons.set(query, title);
    return this.create(query, name, before, after);
  }

  async show(proposal: vscode.TextDocument, preserveFocus: boolean): Promise<void> {
    const { uri } = proposal;
    const title =
      this.comparisons.get(uri.query) ?? `${path.posix.basename(uri.path)} (Tacit's proposal)`;
    // Given none, VS Code goes to the first change when it has the diff, even under a typing user.
    const selection = tabsOf(proposal).length ? undefined : this.firstChange(proposal);
    await vscode.commands.executeCommand("vscode.diff", originalOf(uri), uri, title, {
      preserveFocus,
      selection,
    });
  }

  async close(proposal: vscode.TextDocument): Promise<void> {
    if (proposal.isDirty) await proposal.save(); // Or closing it would ask.
    await vscode.window.tabGroups.close(tabsOf(proposal));
    this.comparisons.delete(proposal.uri.query);
    this.files.delete(proposal.uri.toString());
    this.files.delete(originalOf(proposal.uri).toString());
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { content, mtime } = this.file(uri);
    const permissions =
      uri.path.startsWith("/original/") || this.comparisons.has(uri.query)
        ? vscode.FilePermission.Readonly
        : undefined;
    return { type: vscode.FileType.File, ctime: 0, mtime, size: content.length, permissions };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.file(uri).content;
  }

  writeFile(uri: vscode.Uri, content: Uint8Array): void {
    this.files.set(uri.toString(), { content, mtime: Date.now() });
  }

  watch = () => new vscode.Disposable(() => undefined);
  readDirectory = () => [];
  createDirectory = () => undefined;
  delete = refuse;
  rename = refuse;

  private firstChange(proposal: vscode.TextDocument): vscode.Range {
    const before = new TextDecoder().decode(this.readFile(originalOf(proposal.uri))).split(/\r?\n/);
    let line = 0;
    while (line < proposal.lineCount - 1 && proposal.lineAt(line).text === before[line]) line++;
    return new vscode.Range(line, 0, line, 0);
  }

  private file(uri: vscode.Uri) {
    const file = this.files.get(uri.toString());
    if (!file) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }
}

export function tabsOf(proposal: vscode.TextDocument): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(
      ({ input }) =>
        input instanceof vscode.TabInputTextDiff && input.modified.query === proposal.uri.query,
    );
}

export function isSideOf({ uri }: vscode.TextDocument, side: string | undefined): boolean {
  return [uri, originalOf(uri)].some((each) => each.toString() === side);
}

function originalOf(proposal: vscode.Uri): vscode.Uri {
  return proposal.with({ path: proposal.path.replace("/proposal/", "/original/") });
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
