/** What went wrong, and the one button that fixes it. */

import * as vscode from "vscode";
import type { Problem } from "./protocol";
import { asPlainText } from "./text";

export class Failure extends Error implements Problem {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface Remedy {
  summary: string;
  title: string;
  command: string;
}

const REQUEST_CANCELLED = -32800;

const setUp = (summary: string) => ({ summary, title: "Set Up Model", command: "tacit.setUp" });

const REMEDIES: Record<string, Remedy | undefined> = {
  not_installed: { summary: "not installed", title: "Install", command: "tacit.install" },
  bad_path: { summary: "wrong path", title: "Open Settings", command: "tacit.openSettings" },
  stopped: { summary: "stopped", title: "Restart", command: "tacit.restart" },
  unknown_model: { summary: "unknown model", title: "Choose Model", command: "tacit.chooseModel" },
  no_model: setUp("no model"),
  model_unreachable: setUp("model unreachable"),
  model_silent: setUp("model silent"),
  not_a_model_server: setUp("wrong address"),
  bad_certificate: setUp("bad certificate"),
  bad_key: setUp("needs a key"),
  bad_settings: setUp("bad settings"),
};

export function remedyFor(problem: Problem): Remedy | undefined {
  return REMEDIES[problem.code];
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { code, data } = error as { code?: number; data?: { code?: string } };
  const isCancelled = code === REQUEST_CANCELLED || error instanceof vscode.CancellationError;
  const message = error instanceof Error ? error.message : String(error);
  return new Failure(isCancelled ? "cancelled" : (data?.code ?? "unknown"), message);
}

export async function showFailure(error: unknown): Promise<void> {
  const failure = asFailure(error);
  if (failure.code === "cancelled") return;
  const remedy = remedyFor(failure);
  const message = `Tacit: ${asPlainText(failure.message)}`;
  if (!remedy) await vscode.window.showErrorMessage(message);
  else if (await vscode.window.showErrorMessage(message, remedy.title))
    await vscode.commands.executeCommand(remedy.command);
}
