/**
 * A new, moved or deleted file is on disk at once. Were the edits beside it left unsaved, a test
 * run would meet half a change. What the user has typed and not saved is still theirs to save.
 */

import * as vscode from "vscode";
import type { FileSuggestion } from "../protocol";

export async function keepingSaved<Result>(
  files: FileSuggestion[],
  accept: () => Promise<Result>,
): Promise<Result> {
  const saved = files.filter((file) => file.kind !== "delete" && !unsaved(file.target.uri));
  const result = await accept();
  for (const file of saved) await unsaved(file.newUri ?? file.target.uri)?.save();
  return result;
}

function unsaved(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find(
    (each) => each.isDirty && each.uri.toString() === wanted,
  );
}
