/** The language client. It is a bundle of its own, so that activation does not wait to load it. */

import { homedir } from "node:os";
import type * as vscode from "vscode";
import {
  type CodeAction,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { SCHEMES } from "./places";

export type Client = LanguageClient;

export function createClient(
  executable: string,
  settings: object,
  log: vscode.LogOutputChannel,
  onRunning: (isRunning: boolean) => void,
): Client {
  const client = new LanguageClient(
    "tacit",
    "Tacit",
    { command: executable, args: ["lsp"], options: { cwd: homedir() } },
    {
      documentSelector: SCHEMES.map((scheme) => ({ scheme })),
      initializationOptions: { review: "client", questions: "client", settings },
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        // An action goes through the prompt, the review or the chat, not straight to the server.
        provideCodeActions: async (document, range, context, token, next) => {
          const actions = (await next(document, range, context, token)) ?? [];
          (actions as CodeAction[]).forEach(throughTheExtension);
          return actions;
        },
        provideCodeLenses: async (document, token, next) => {
          const lenses = (await next(document, token)) ?? [];
          lenses.forEach(throughTheExtension);
          return lenses;
        },
      },
    },
  );
  client.onDidChangeState(({ newState }) => {
    if (newState !== State.Starting) onRunning(newState === State.Running);
  });
  return client;
}

function throughTheExtension({ command }: { command?: { command: string } }): void {
  if (command) command.command = command.command.replace("tacit.", "tacit.action.");
}
