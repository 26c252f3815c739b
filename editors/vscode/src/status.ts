/** The status bar: the model, that it is busy, or what is wrong. A click fixes that. */

import * as vscode from "vscode";
import { remedyFor } from "./failure";
import type { Status } from "./protocol";
import type { Server } from "./server";

export function modelName(server: Server): string {
  return server.status ? (server.status.model?.split("/").at(-1) ?? "embedded model") : "starting";
}

function adapterLine(status: Status | undefined): string {
  if (!status?.adapter) return "";
  const { name, share, problem } = status.adapter;
  const doing = problem ?? `It answers ${String(Math.round(share * 100))}% of requests.`;
  return `\nAdapter: ${name}. ${doing}`;
}

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100);
  item.name = "Tacit";
  const update = () => {
    const { status, problem, busy } = server;
    const remedy = problem && remedyFor(problem);
    const isAsking = server.questions.length > 0;
    item.backgroundColor =
      problem || isAsking ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (isAsking) {
      item.text = "$(bell-dot) Tacit: needs your answer";
      item.tooltip = "The agent waits for your approval.\nClick: Answer";
      item.command = "tacit.showQuestions";
    } else if (problem && !busy) {
      item.text = `$(warning) Tacit: ${remedy?.summary ?? "model failing"}`;
      item.tooltip = `${problem.message}\nClick: ${remedy?.title ?? "Show Log"}`;
      item.command = remedy?.command ?? "tacit.showLog";
    } else {
      item.text = `$(${busy || !status ? "loading~spin" : "edit"}) Tacit: ${modelName(server)}`;
      item.tooltip = busy
        ? "Working"
        : `${status?.endpoint ?? "On this machine"}${adapterLine(status)}\nClick: Choose Model`;
      item.command = "tacit.chooseModel";
    }
  };
  update();
  item.show();
  return vscode.Disposable.from(item, server.onDidChange(update));
}
