/** Finding `tacit`, or installing the wheel that comes with the extension. */

import { createHash } from "node:crypto";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { Failure } from "./failure";
import {
  EXE,
  findAt,
  findOnPath,
  IS_WINDOWS,
  isExecutable,
  run,
  type RunOptions,
} from "./programs";

const PYTHONS = [
  "python3",
  "python",
  "python3.13",
  "python3.12",
  "python3.11",
  "python3.14",
  "python3.15",
  "py",
];
const IS_USABLE = "import sys, ensurepip; sys.exit(sys.version_info < (3, 11))";
const PIP_INSTALL = [
  "-I",
  "-m",
  "pip",
  "install",
  "--no-input",
  // Compiling every module is most of an install's time. Python compiles those that are used.
  "--no-compile",
  // Its notice of a newer pip would be the last line of stderr, in place of the error.
  "--disable-pip-version-check",
];
const UV_GUIDE = "https://docs.astral.sh/uv/getting-started/installation/";

interface Installed {
  wheel: string;
  embedded: boolean;
}

export class Installation {
  private readonly environment: string;
  private installing?: Promise<void>;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.environment = path.join(context.globalStorageUri.fsPath, "environment");
  }

  /** The setting, then the extension's own environment, then PATH. */
  async find(): Promise<string> {
    // The setting has machine scope, so VS Code ignores it in a workspace's settings.
    const chosen = vscode.workspace.getConfiguration("tacit").get("path", "").trim();
    this.log.info(`The setting tacit.path is ${chosen || "empty"}.`);
    if (chosen) {
      const file = await findAt(chosen);
      if (file) return file;
      throw new Failure(
        "bad_path",
        `The setting tacit.path must be a program's full path, and ${chosen} is not.`,
      );
    }
    const installed = await this.installed();
    this.log.info(`Tacit is ${installed ? "" : "not "}in ${this.environment}.`);
    if (installed) {
      if (installed.wheel !== (await this.wheel()).hash) await this.update();
      return this.program("tacit");
    }
    const found = await findOnPath("tacit");
    this.log.info(`On PATH, tacit is ${found ?? "missing"}.`);
    if (found) return found;
    throw new Failure("not_installed", "The language server is not installed yet.");
  }

  /** With `embedded`, also torch and what else the embedded model needs. */
  install(embedded = false): Promise<void> {
    const title = embedded ? "Installing Tacit with its embedded model" : "Installing Tacit";
    const shown = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    this.installing ??= Promise.resolve(
      vscode.window.withProgress(shown, (progress, cancel) => {
        const onLine = (line: string) => {
          this.log.info(line);
          const [, name] = /^Collecting ([\w.-]+)/.exec(line) ?? [];
          if (name) progress.report({ message: name });
          else if (line.startsWith("Installing")) progress.report({ message: "unpacking" });
        };
        return this.installWheel(embedded, { onLine, cancel });
      }),
    ).finally(() => (this.installing = undefined));
    return this.installing;
  }

  private async update(): Promise<void> {
    this.log.info("The extension has a newer server.");
    await this.install().catch((error: unknown) => {
      // Offline, the old server is better than none.
      this.log.warn(`The update failed: ${String(error)}`);
    });
  }

  private async installWheel(embedded: boolean, options: RunOptions): Promise<void> {
    const wheel = await this.wheel();
    const before = await this.installed();
    if (!before) await this.createEnvironment(options);
    const record: Installed = { wheel: wheel.hash, embedded: embedded || !!before?.embedded };
    const pip = (...args: string[]) =>
      run(this.program("python"), [...PIP_INSTALL, ...args], options);
    // Always by path: a package of this name in a registry would be a stranger's.
    await pip(record.embedded ? `${wheel.file}[local]` : wheel.file);
    // pip keeps an installed wheel of the same version, even if its content differs.
    if (before) await pip("--force-reinstall", "--no-deps", wheel.file);
    await writeFile(path.join(this.environment, "installed.json"), JSON.stringify(record));
  }

  private async createEnvironment(options: RunOptions): Promise<void> {
    await rm(this.environment, { recursive: true, force: true });
    const python = await this.findPython();
    if (python) {
      await run(python, ["-I", "-m", "venv", this.environment], options);
      return;
    }
    const uv = await findOnPath("uv");
    const action = uv ? "Get Python with uv" : "How to Install uv";
    const advice = uv
      ? "uv can download one (about 30 MB)."
      : "Install Python, or uv, which can download it.";
    const answer = await vscode.window.showWarningMessage(
      `Tacit needs Python 3.11 or later. ${advice}`,
      action,
    );
    if (answer && uv) {
      await run(
        uv,
        ["venv", "--no-config", "--seed", "--python", ">=3.11", this.environment],
        options,
      );
      return;
    }
    if (answer) await vscode.env.openExternal(vscode.Uri.parse(UV_GUIDE));
    throw new Failure("cancelled", "There is no Python.");
  }

  private async findPython(): Promise<string | undefined> {
    for (const name of PYTHONS) {
      const file = await findOnPath(name);
      // Apple's is 3.9, and running it can open a dialog. Windows's stub just fails the test.
      if (!file || (process.platform === "darwin" && file === "/usr/bin/python3")) continue;
      const isUsable = await run(file, ["-I", "-c", IS_USABLE]).then(
        () => true,
        () => false,
      );
      this.log.info(`${file} is ${isUsable ? "" : "not "}Python 3.11 or later with venv.`);
      if (isUsable) return file;
    }
    return undefined;
  }

  private async installed(): Promise<Installed | undefined> {
    // An upgrade of the system's Python can leave the environment's link to it dangling.
    if (!(await isExecutable(this.program("python")))) return undefined;
    return readFile(path.join(this.environment, "installed.json"), "utf8")
      .then((text) => JSON.parse(text) as Installed)
      .catch(() => undefined);
  }

  private async wheel(): Promise<{ file: string; hash: string }> {
    const folder = this.context.asAbsolutePath("dist");
    const name = (await readdir(folder)).find((each) => each.endsWith(".whl"));
    if (!name)
      throw new Failure("failed", "This build has no server. Build it with `make vscode`.");
    const file = path.join(folder, name);
    return {
      file,
      hash: createHash("sha256")
        .update(await readFile(file))
        .digest("hex"),
    };
  }

  private program(name: string): string {
    return path.join(this.environment, IS_WINDOWS ? "Scripts" : "bin", name + EXE);
  }
}
