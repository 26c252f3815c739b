/** Choosing a model. The address and key go through `tacit setup`, and into no VS Code setting. */

import * as vscode from "vscode";
import { asFailure } from "./failure";
import type { Installation } from "./installation";
import { run } from "./programs";
import type { Server } from "./server";
import { asPlainText } from "./text";

const OWN = {
  label: "My own model server",
  detail: "vLLM, llama.cpp, Ollama, or another that speaks the OpenAI protocol",
};
const EMBEDDED = {
  label: "The embedded model",
  detail: "Runs on this machine. Downloads torch and a 3 GB model, once.",
};

export class Setup {
  constructor(
    private readonly installation: Installation,
    private readonly server: Server,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async install(): Promise<void> {
    await this.installation.install();
    await this.server.restart();
  }

  async setUp(): Promise<void> {
    const title = "Tacit: where does the model run?";
    const choice = await vscode.window.showQuickPick([OWN, EMBEDDED], {
      title,
      ignoreFocusOut: true,
    });
    if (!choice) return;
    if (this.server.problem?.code === "not_installed") await this.install();
    const said = await (choice === OWN ? this.connect() : this.useEmbedded());
    if (!said) return;
    await this.setModel(undefined);
    await this.server.refresh();
    void vscode.window.showInformationMessage(`Tacit: ${asPlainText(said)}`);
  }

  async chooseModel(): Promise<void> {
    await this.server.refresh();
    const { model, models = [] } = this.server.status ?? {};
    const other = { label: "$(gear) Set up another server..." };
    const items = models.map((label) => ({ label, description: label === model ? "in use" : "" }));
    const choice = await vscode.window.showQuickPick([...items, other], { title: "Tacit: model" });
    if (choice === other) await this.setUp();
    else if (choice) await this.setModel(choice.label);
  }

  private async connect(): Promise<string | undefined> {
    const url = await vscode.window.showInputBox({
      title: "Tacit: the model server's address",
      value: this.server.status?.endpoint ?? "localhost:8000",
      ignoreFocusOut: true,
    });
    if (!url) return undefined;
    try {
      return await this.runSetup(["--", url]);
    } catch (error) {
      if (!asFailure(error).message.includes("TACIT_API_KEY")) throw error;
    }
    const title = "Tacit: this server's API key";
    const prompt = "It is kept in the system's keychain, or else in a file that only you can read.";
    const key = await vscode.window.showInputBox({
      title,
      prompt,
      password: true,
      ignoreFocusOut: true,
    });
    return key ? this.runSetup(["--key-stdin", "--", url], key) : undefined;
  }

  private async useEmbedded(): Promise<string> {
    try {
      return await this.runSetup(["--embedded"]);
    } catch (error) {
      // An executable that the user chose is theirs to add the extra to.
      const isTheirs = vscode.workspace.getConfiguration("tacit").get<string>("path", "") !== "";
      if (isTheirs || !asFailure(error).message.includes("[local]")) throw error;
    }
    await this.installation.install(true);
    await this.server.restart();
    return this.runSetup(["--embedded"]);
  }

  private async runSetup(args: string[], input?: string): Promise<string> {
    const executable = await this.installation.find();
    const shown = {
      location: vscode.ProgressLocation.Notification,
      title: "Tacit: trying the model",
      cancellable: true,
    };
    return vscode.window.withProgress(shown, (progress, cancel) => {
      const onLine = (line: string) => {
        this.log.info(line);
        if (line.startsWith("note: ")) progress.report({ message: asPlainText(line.slice(6)) });
      };
      return run(executable, ["setup", ...args], { input, onLine, cancel });
    });
  }

  private async setModel(name: string | undefined): Promise<void> {
    const settings = vscode.workspace.getConfiguration("tacit");
    if (settings.get("model", "") !== (name ?? "")) {
      await settings.update("model", name, vscode.ConfigurationTarget.Global);
    }
  }
}

export async function openWalkthrough(): Promise<void> {
  const open = (...what: string[]) =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", ...what);
  // VS Code reads walkthroughs when the first is asked for, and too late to show that one.
  await open();
  await open("tacit.tacit#start");
}
