package tacit.core.lsp;

import java.util.function.Consumer;

/** Hears how a command is getting on: each piece of the model's text, and what it waits for. */
public record Watcher(Consumer<String> onText, Consumer<String> onProgress) {
  static final Watcher NOBODY = new Watcher(text -> {}, progress -> {});
}
