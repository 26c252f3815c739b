/** The switches for completions, and their item in the status bar. The server makes the text. */

import * as vscode from "vscode";
import { Failure } from "./failure";
import { codeEditor } from "./places";
import type { Server } from "./server";
import { asPlainText } from "./text";

interface Switches {
  enabled: boolean;
  manual: boolean;
  offLanguages: string[];
}

export class Completions implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "completions",
    vscode.StatusBarAlignment.Right,
    99,
  );
  private readonly listening: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.item.name = "Tacit Completions";
    const update = () => {
      this.update();
    };
    this.listening = vscode.Disposable.from(
      server.onDidChange(update),
      vscode.window.onDidChangeActiveTextEditor(update),
      vscode.workspace.onDidOpenTextDocument(update), // As when a file's language is changed.
    );
  }

  async toggle(): Promise<void> {
    // If they are off for a reason that no switch here can change, the user needs that reason.
    if (read("enabled") && this.server.status?.completions.mode === "off") await this.explain();
    else await write("enabled", !read("enabled"));
  }

  async toggleManual(): Promise<void> {
    await write("manual", !read("manual"));
  }

  async toggleLanguage(): Promise<void> {
    const language = currentLanguage();
    if (!language) throw new Failure("no_file", "Open a file in that language first.");
    const off = read("offLanguages");
    if (off.includes(language))
      await write(
        "offLanguages",
        off.filter((each) => each !== language),
      );
    else if (this.isOffHere()) await this.explain();
    else await write("offLanguages", [...off, language]);
  }

  async ask(): Promise<void> {
    if (this.whyOff()) await this.explain();
    else await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
  }

  dispose(): void {
    vscode.Disposable.from(this.item, this.listening).dispose();
  }

  private async explain(): Promise<void> {
    await this.server.refresh();
    const reason = this.whyOff();
    if (reason) void vscode.window.showInformationMessage(`Tacit: ${asPlainText(reason)}`);
  }

  private whyOff(): string | undefined {
    const status = this.server.status?.completions;
    if (!read("enabled")) return "Completions are off. A click in the status bar turns them on.";
    if (status?.mode === "off") return `Completions are off. ${status.reason ?? ""}`;
    const language = currentLanguage();
    if (!language || !this.isOffHere()) return undefined;
    return read("offLanguages").includes(language)
      ? `Completions are off for ${language}. A click in the status bar turns them on.`
      : `Completions are off for ${language}, by completions_off in Tacit's own settings.`;
  }

  private isOffHere(): boolean {
    const language = currentLanguage()?.toLowerCase();
    return !!language && !!this.server.status?.completions.offLanguages.includes(language);
  }

  private update(): void {
    const status = this.server.status?.completions;
    // The item beside this one tells of a fault that stops everything.
    if (!status || (this.server.problem && status.mode === "off" && read("enabled"))) {
      this.item.hide();
      return;
    }
    const whyOff = this.whyOff();
    const isOnlyHere = status.mode !== "off" && this.isOffHere();
    const state = isOnlyHere ? `off for ${currentLanguage() ?? ""}` : status.mode;
    const iconWhenOn = status.reason ? "warning" : "sparkle";
    const icon = whyOff ? "circle-slash" : iconWhenOn;
    this.item.text = `$(${icon}) Completions${state === "auto" ? "" : ` ${state}`}`;
    this.item.command = `tacit.toggleCompletions${isOnlyHere ? "ForLanguage" : ""}`;
    const lines = whyOff
      ? [whyOff]
      : [
          status.reason ?? `From ${status.model ?? ""}`,
          ...status.quiet.map(
            ({ language, situation }) =>
              `Quiet ${situation} in ${language}, where you have not been taking them.`,
          ),
          "Click: Turn Off",
        ];
    this.item.tooltip = lines.join("\n");
    this.item.show();
  }
}

function currentLanguage(): string | undefined {
  return codeEditor()?.document.languageId;
}

function read<Name extends keyof Switches>(name: Name): Switches[Name] {
  return vscode.workspace.getConfiguration("tacit.completions").get(name) as Switches[Name];
}

/** Where it is set already, since a workspace's value would hide a change to the user's. */
async function write<Name extends keyof Switches>(name: Name, value: Switches[Name]) {
  const settings = vscode.workspace.getConfiguration("tacit.completions");
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const isTheWorkspaces = settings.inspect(name)?.workspaceValue !== undefined;
  await settings.update(name, value, isTheWorkspaces ? Workspace : Global);
}
