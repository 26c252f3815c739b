package tacit.core.lsp;

import java.util.function.Consumer;

/** Hears how a command is getting on: the model's text, what it waits for, and the agent's steps. */
public record Watcher(Consumer<String> onText, Consumer<String> onProgress, Consumer<Step> onStep) {
  static final Watcher NOBODY = new Watcher(text -> {}, progress -> {});

  public Watcher(Consumer<String> onText, Consumer<String> onProgress) {
    this(onText, onProgress, step -> {});
  }
}
