/** What the chat's page and the extension say to each other. */

export interface Turn {
  message: string;
  about?: string;
  reply: string;
  notes: string[];
  error?: string;
  remedy?: string;
}

export type ToPage =
  | { type: "chat"; turns: Turn[]; isBusy: boolean }
  | { type: "text"; text: string }
  | { type: "setting"; model: string; about: string }
  | { type: "insert"; text: string };

export type BlockAction = "copy" | "insert" | "newFile" | "apply";

export type FromPage =
  | { type: "ready" | "stop" | "retry" | "pickModel" | "pickFile" | "remedy" }
  | { type: "send"; message: string; withSelection: boolean }
  | { type: "block"; action: BlockAction; code: string; language: string };
