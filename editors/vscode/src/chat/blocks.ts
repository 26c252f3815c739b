/** The buttons on a block of code in a reply. */

import * as vscode from "vscode";
import { Failure } from "../failure";
import { codeEditor, whereIs } from "../places";
import type { Suggestion } from "../protocol";
import type { Reviews } from "../review/reviews";
import type { Server } from "../server";
import type { BlockAction } from "./messages";

const LANGUAGE_IDS: Record<string, string | undefined> = {
  py: "python",
  js: "javascript",
  ts: "typescript",
  tsx: "typescriptreact",
  sh: "shellscript",
  bash: "shellscript",
};

export async function useBlock(
  { action, code, language }: { action: BlockAction; code: string; language: string },
  server: Server,
  reviews: Reviews,
): Promise<void> {
  if (action === "copy") return vscode.env.clipboard.writeText(code);
  if (action === "newFile") {
    const options = { content: code, language: LANGUAGE_IDS[language] ?? language };
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(options));
    return;
  }
  const editor = codeEditor();
  if (!editor) throw new Failure("no_file", "Open the file that this code is for.");
  if (action === "insert") {
    // As a snippet, it takes the indentation of the cursor's line.
    await editor.insertSnippet(new vscode.SnippetString().appendText(code.trimEnd()));
  } else {
    await reviews.show(
      await server.command<Suggestion>("tacit.apply", { ...whereIs(editor), code }),
    );
  }
}
