package tacit.core.lsp;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import tacit.core.Ide;

/**
 * Each open file as the server knows it, worked out from the messages that it was sent.
 *
 * <p>LSP4IJ holds a change back until the IDE has reparsed the file, and ignores the version in an
 * edit. Only by comparing texts can the plugin tell that the server and the editor agree.
 */
final class KnownTexts {
  /** A suggestion refers to the version that it was made for, and the user may have typed on. */
  private static final int MOST_STEPS_BACK = 2000;

  private record Item(String uri, int version, String text) {}

  private record ContentChange(Range range, String text) {}

  private record Params(Item textDocument, List<ContentChange> contentChanges) {}

  /** Undoes one change. {@code version} is the text's after that, or null within a batch. */
  private record StepBack(int start, int end, String text, Integer version) {}

  private static final class File {
    private final Deque<StepBack> history = new ArrayDeque<>();
    private String text;
    private Integer version;

    void change(ContentChange change) {
      Range range = change.range();
      int start = range == null ? 0 : range.start().offsetIn(text);
      int end = range == null ? text.length() : range.end().offsetIn(text);
      String removed = text.substring(start, end);
      history.addFirst(new StepBack(start, start + change.text().length(), removed, version));
      if (history.size() > MOST_STEPS_BACK) {
        history.removeLast();
      }
      text = text.substring(0, start) + change.text() + text.substring(end);
      version = null;
    }

    Optional<String> at(Integer wanted) {
      if (wanted.equals(version)) {
        return Optional.of(text);
      }
      var earlier = new StringBuilder(text);
      for (StepBack step : history) {
        earlier.replace(step.start(), step.end(), step.text());
        if (wanted.equals(step.version())) {
          return Optional.of(earlier.toString());
        }
      }
      return Optional.empty();
    }
  }

  private final Map<String, File> files = new HashMap<>();
  private CompletableFuture<Void> nextChange = new CompletableFuture<>();

  /** {@code send} runs under the lock, so that whoever sees the new text is behind it in line. */
  synchronized void follow(String method, Object sent, Runnable send) {
    send.run();
    Params params = Json.read(sent, Params.class);
    Item item = params.textDocument();
    if (method.equals("textDocument/didOpen")) {
      var opened = new File();
      opened.text = item.text();
      files.put(item.uri(), opened);
    } else if (method.equals("textDocument/didClose")) {
      files.remove(item.uri());
    }
    File file = files.get(item.uri());
    if (file != null) {
      if (params.contentChanges() != null) {
        params.contentChanges().forEach(file::change);
      }
      file.version = item.version();
    }
    CompletableFuture<Void> change = nextChange;
    nextChange = new CompletableFuture<>();
    change.complete(null);
  }

  /** Empty for a file that the server reads from disk. */
  synchronized Optional<String> latest(String uri) {
    return Optional.ofNullable(files.get(uri)).map(file -> file.text);
  }

  /** On the UI thread. */
  boolean agreeWith(Ide ide, String uri) {
    Optional<String> known = latest(uri);
    return known.isPresent() ? known.equals(ide.text(uri)) : !ide.isUnsaved(uri);
  }

  synchronized Optional<String> at(String uri, int version) {
    return Optional.ofNullable(files.get(uri)).flatMap(file -> file.at(version));
  }

  synchronized CompletableFuture<Void> nextChange() {
    return nextChange.copy();
  }
}
