/** The button in Source Control that writes a commit message. */

import * as vscode from "vscode";
import { Failure } from "./failure";
import type { ChatResult } from "./protocol";
import type { Server } from "./server";

/** The little that we use of the built-in Git extension's API. */
interface Repository {
  rootUri: vscode.Uri;
  inputBox: { value: string };
}
interface GitExtension {
  getAPI(version: 1): {
    repositories: Repository[];
    getRepository(uri: vscode.Uri): Repository | null;
  };
}

export async function writeCommitMessage(
  server: Server,
  clicked?: vscode.SourceControl,
): Promise<void> {
  const git = (
    await vscode.extensions.getExtension<GitExtension>("vscode.git")?.activate()
  )?.getAPI(1);
  const uri = clicked?.rootUri ?? vscode.window.activeTextEditor?.document.uri;
  const repository = (uri && git?.getRepository(uri)) ?? git?.repositories[0];
  if (!repository) throw new Failure("no_repository", "Open a git repository first.");
  // What the user has typed there is a hint for the model.
  const request = {
    uri: repository.rootUri.toString(),
    message: `/commit ${repository.inputBox.value}`,
  };
  const { reply } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.SourceControl },
    () => server.command<ChatResult>("tacit.chat", request, {}),
  );
  repository.inputBox.value = reply;
}
