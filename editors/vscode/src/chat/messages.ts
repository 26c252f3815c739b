/** What the chat's page and the extension say to each other. */

import type { Question, SlashCommand, Step } from "../protocol";

export interface ListedFile {
  id: string;
  name: string;
  newName?: string;
  kind: "edit" | "create" | "delete" | "move";
  state: keyof typeof OUTCOMES;
  added: number;
  removed: number;
}

export interface Turn {
  id: string;
  message: string;
  about?: string;
  /** Each with the words that the model wrote before it. */
  steps: (Step & { words: string })[];
  reply: string;
  /** The id of the agent's Suggestion. */
  whole?: string;
  files?: ListedFile[];
  notes: string[];
  error?: string;
  remedy?: string;
}

export type ToPage =
  | { type: "chat"; turns: Turn[]; isBusy: boolean }
  | { type: "text"; text: string }
  | { type: "step"; step: Step }
  | { type: "questions"; questions: Question[] }
  | { type: "revealQuestions" }
  | { type: "setting"; model: string; about: string; commands: SlashCommand[] }
  | { type: "insert"; text: string };

export type BlockAction = "copy" | "insert" | "newFile" | "apply";

export type FromPage =
  | { type: "ready" | "stop" | "retry" | "rollBack" | "pickModel" | "pickFile" | "remedy" }
  | { type: "send"; message: string; withSelection: boolean }
  | { type: "block"; action: BlockAction; code: string; language: string }
  | { type: "answer"; id: string; choice: string }
  | { type: "review" | "accept" | "reject"; whole: string; id?: string };

const OUTCOMES = {
  pending: undefined,
  accepted: "accepted",
  rejected: "rejected",
  refined: "replaced",
  ignored: "dropped",
};

export function outcomeOf({ state }: ListedFile): string | undefined {
  return OUTCOMES[state];
}

export function titleOf({ name, newName }: ListedFile): string {
  return newName ? `${name} \u2192 ${newName}` : name;
}
