/** Finding and running other programs, never through a shell and never from the workspace. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type * as vscode from "vscode";
import { Failure } from "./failure";

export const IS_WINDOWS = process.platform === "win32";
/** Not all of PATHEXT: a `.cmd` or `.bat` needs a shell. pip, pipx and uv all install an `.exe`. */
export const EXE = IS_WINDOWS ? ".exe" : "";

export async function isExecutable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

/** The program at a full path, as people write one: perhaps in quotes, with `~`, or without `.exe`. */
export async function findAt(written: string): Promise<string | undefined> {
  const named = unquoted(written).replace(/^~(?=[\\/])/, () => homedir());
  const file = named.toLowerCase().endsWith(EXE) ? named : named + EXE;
  return path.isAbsolute(file) && (await isExecutable(file)) ? file : undefined;
}

export async function findOnPath(name: string): Promise<string | undefined> {
  const folders = (process.env.PATH ?? "").split(path.delimiter).map(unquoted);
  // An editor started from a dock lacks the shell's PATH, and with it pipx's and Homebrew's folders.
  folders.push(path.join(homedir(), ".local", "bin"));
  // On Windows these would be folders of the current drive, which any user may create.
  if (!IS_WINDOWS) folders.push("/opt/homebrew/bin", "/usr/local/bin");
  for (const folder of folders.filter((each) => path.isAbsolute(each))) {
    const file = path.join(folder, name + EXE);
    if (await isExecutable(file)) return file;
  }
  return undefined;
}

/** Windows allows quotes around a folder in PATH, and its "Copy as path" adds them. */
function unquoted(text: string): string {
  return text.replace(/^"(.*)"$/, "$1");
}

export interface RunOptions {
  input?: string;
  onLine?: (line: string) => void;
  cancel?: vscode.CancellationToken;
}

/** Resolves to what it printed on stdout. A failure's message is its last line on stderr. */
export async function run(
  program: string,
  args: string[],
  { input = "", onLine, cancel }: RunOptions = {},
): Promise<string> {
  const child = spawn(program, args, { cwd: homedir(), windowsHide: true });
  const stdout = collectLines(child.stdout, onLine);
  const stderr = collectLines(child.stderr, onLine);
  // If it ends before it has read its input, its status will say why.
  child.stdin.on("error", () => undefined).end(input);
  const cancelling = cancel?.onCancellationRequested(() => child.kill());
  await once(child, "close").finally(() => void cancelling?.dispose());
  if (child.exitCode === 0) return stdout.join("\n");
  const reason = stderr.at(-1)?.replace(/^error: /i, "") ?? `${program} failed. See Tacit's log.`;
  throw new Failure(cancel?.isCancellationRequested ? "cancelled" : "failed", reason);
}

/** The list fills as they arrive. */
function collectLines(stream: Readable, onLine: RunOptions["onLine"]): string[] {
  const lines: string[] = [];
  createInterface({ input: stream }).on("line", (line) => {
    if (!line.trim()) return;
    lines.push(line);
    onLine?.(line);
  });
  return lines;
}
