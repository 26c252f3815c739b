/** Finding and running other programs, never through a shell and never from the workspace. */

import { spawn } from "node:child_process";
import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import type * as vscode from "vscode";
import { Failure } from "./failure";

export const EXE = process.platform === "win32" ? ".exe" : "";

export async function isExecutable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

export async function findOnPath(name: string): Promise<string | undefined> {
  // An editor started from a dock lacks the shell's PATH, and with it pipx's and Homebrew's folders.
  const usual = [path.join(homedir(), ".local", "bin"), "/opt/homebrew/bin", "/usr/local/bin"];
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), ...usual];
  for (const folder of folders.filter((each) => path.isAbsolute(each))) {
    const file = path.join(folder, name + EXE);
    if (await isExecutable(file)) return file;
  }
  return undefined;
}

export interface RunOptions {
  input?: string;
  onLine?: (line: string) => void;
  cancel?: vscode.CancellationToken;
}

/** Resolves to what it printed on stdout. */
export function run(program: string, args: string[], options: RunOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: homedir(), windowsHide: true });
    const printed = { stdout: "", stderr: "" };
    const cancelling = options.cancel?.onCancellationRequested(() => child.kill());
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        printed[name] += text;
        for (const line of text.split(/\r?\n/).filter(Boolean)) options.onLine?.(line);
      });
    }
    child.stdin.on("error", () => undefined).end(options.input ?? "");
    child.on("error", reject).on("close", (status) => {
      cancelling?.dispose();
      const last = printed.stderr.trim().split("\n").at(-1) ?? "";
      const reason = last.replace(/^error: /i, "") || `${program} failed. See Tacit's log.`;
      if (status === 0) resolve(printed.stdout.trim());
      else
        reject(
          new Failure(options.cancel?.isCancellationRequested ? "cancelled" : "failed", reason),
        );
    });
  });
}
