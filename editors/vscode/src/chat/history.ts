/** Chats that outlast a restart. Only the server's redacted text is stored, so no secret is. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Exchange } from "../protocol";

export interface Chat {
  id: string;
  exchanges: Exchange[];
}

const MOST_CHATS = 50;

export function newChat(): Chat {
  return { id: randomUUID(), exchanges: [] };
}

export class History {
  constructor(private readonly storage: vscode.Memento) {}

  /** The one last open comes first. */
  get chats(): Chat[] {
    return this.storage.get<Chat[]>("chats", []);
  }

  async save(chat: Chat): Promise<void> {
    const others = this.chats.filter((each) => each.id !== chat.id && each.exchanges.length);
    await this.storage.update("chats", [chat, ...others].slice(0, MOST_CHATS));
  }

  async pick(): Promise<Chat | undefined> {
    const items = this.chats.flatMap((chat) =>
      chat.exchanges.slice(0, 1).map(({ message }) => ({ label: message.slice(0, 80), chat })),
    );
    const forget = { label: "$(trash) Delete all chats", chat: newChat() };
    const choice = await vscode.window.showQuickPick([...items, forget], { title: "Tacit: chats" });
    if (choice === forget) await this.storage.update("chats", []);
    return choice?.chat;
  }
}
