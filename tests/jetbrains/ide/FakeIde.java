import java.awt.BorderLayout;
import java.awt.GridLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.swing.*;
import org.eclipse.lsp4j.*;
import tacit.core.Assistant;
import tacit.core.Ide;
import tacit.core.Place;
import tacit.core.setup.Installation;
import tacit.core.setup.SettingsPanel;

/** An IDE with just enough to it: documents with undo, and a window for each of the core's panels. */
final class FakeIde implements Ide {
  record Notice(String html, Map<String, Runnable> buttons, Runnable onClose) {}

  final Windows windows = new Windows();
  final List<Notice> notices = new ArrayList<>();
  final Map<String, OpenFile> files = new HashMap<>();
  final Assistant assistant;
  OpenFile current;
  LspClient lsp;
  SettingsPanel settings;
  String clipboard;
  boolean holdsChangesBack;
  boolean isInPopup;

  private final Path project;
  private LspClient starting;

  FakeIde(Path project, Installation installation) {
    this.project = project;
    assistant = new Assistant(this, installation);
  }

  void flush() {
    if (lsp != null && !holdsChangesBack) {
      files.values().forEach(file -> file.flush(lsp.server));
    }
  }

  void save() throws IOException {
    Files.writeString(path(current.uri), current.text);
    current.saved = current.text;
    lsp.server.getTextDocumentService()
        .didSave(new DidSaveTextDocumentParams(new TextDocumentIdentifier(current.uri)));
  }

  void closeFile() {
    lsp.server.getTextDocumentService()
        .didClose(new DidCloseTextDocumentParams(new TextDocumentIdentifier(current.uri)));
    files.remove(current.uri);
    current = null;
  }

  @Override
  public void later(Runnable work) {
    SwingUtilities.invokeLater(work);
  }

  @Override
  public void startServer() {
    stopServer();
    LspClient client = starting = new LspClient(assistant);
    client.initialize(projectUri(), assistant.server().initializationOptions()).thenRunAsync(() -> {
      if (client == starting) {
        client.server.initialized(new InitializedParams());
        lsp = client;
        files.values().forEach(file -> file.announce(client.server));
      }
    }, this::later);
  }

  @Override
  public void stopServer() {
    Optional.ofNullable(starting).ifPresent(LspClient::stop);
    lsp = starting = null;
  }

  @Override
  public String projectUri() {
    return project.toUri().toString();
  }

  @Override
  public Optional<Place> place() {
    requireUiThread();
    return Optional.ofNullable(current)
        .map(file -> new Place(file.uri, file.text, file.start, file.end, file.problems));
  }

  @Override
  public Optional<String> text(String uri) {
    requireUiThread();
    if (files.containsKey(uri) || !Files.exists(path(uri))) {
      return Optional.ofNullable(files.get(uri)).map(file -> file.text);
    }
    try {
      return Optional.of(Files.readString(path(uri)).replace("\r\n", "\n"));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Override
  public boolean isUnsaved(String uri) {
    return files.containsKey(uri) && !files.get(uri).text.equals(files.get(uri).saved);
  }

  @Override
  public void edit(List<FileEdit> edits, List<Move> moves) {
    for (FileEdit edit : edits) {
      OpenFile file = load(edit.uri());
      file.undoSteps.push(file.text);
      edit.replacements().forEach(each -> file.replace(each.start(), each.end(), each.text()));
    }
    moves.forEach(this::move);
    later(this::flush);
  }

  private void move(Move move) {
    OpenFile file = files.remove(move.uri());
    if (file != null) {
      lsp.server.getTextDocumentService()
          .didClose(new DidCloseTextDocumentParams(new TextDocumentIdentifier(file.uri)));
      current = current == file ? null : current;
    }
    try {
      if (move.newUri() == null) {
        Files.delete(path(move.uri()));
        return;
      }
      Files.createDirectories(path(move.newUri()).getParent());
      Files.move(path(move.uri()), path(move.newUri()));
      if (file != null) {
        Files.writeString(path(move.newUri()), file.text);
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Override
  public void open(String uri) {
    current = load(uri);
  }

  @Override
  public void copy(String text) {
    clipboard = text;
  }

  @Override
  public Popup showPopup(JComponent content, JComponent focus, Runnable onClose) {
    JFrame window = windows.open("popup", content, onClose);
    isInPopup = true;
    return new Popup() {
      @Override
      public boolean hasFocus() {
        return isInPopup;
      }

      @Override
      public void fitContent() {
        window.pack();
      }

      @Override
      public void close() {
        windows.close("popup");
      }
    };
  }

  @Override
  public Diff showDiff(String title, JComponent controls, JComponent focus, Runnable onClose) {
    var sides = new JPanel(new GridLayout(1, 2));
    JTextArea left = side("Left", sides);
    JTextArea right = side("Right", sides);
    var content = new JPanel(new BorderLayout());
    content.add(sides);
    content.add(controls, BorderLayout.PAGE_END);
    JFrame window = windows.open("review", content, onClose);
    return new Diff() {
      @Override
      public void compare(String fileName, String before, String after) {
        left.setText(before);
        right.setText(after);
      }

      @Override
      public String rightSide() {
        return right.getText();
      }

      @Override
      public void raise() {
        window.toFront();
      }

      @Override
      public void close() {
        windows.close("review");
      }
    };
  }

  @Override
  public void showTab(String title, JComponent focus) {
    if (!windows.names().contains(title)) {
      windows.open(title, assistant.tabs().get(title), () -> {}).setSize(380, 640);
    }
  }

  @Override
  public void showSettings() {
    settings = assistant.newSettingsPanel();
    windows.open("settings", settings.component(), () -> {});
  }

  @Override
  public void show(boolean isProblem, String html, Map<String, Runnable> buttons, Runnable onClose) {
    requireUiThread();
    notices.add(new Notice(html, buttons, onClose));
  }

  private OpenFile load(String uri) {
    if (!files.containsKey(uri)) {
      var file = new OpenFile(uri, text(uri).orElse(""));
      files.put(uri, file);
      if (lsp != null) {
        file.announce(lsp.server);
      }
    }
    return files.get(uri);
  }

  private static JTextArea side(String name, JPanel sides) {
    var side = new JTextArea(10, 36);
    side.getAccessibleContext().setAccessibleName(name);
    sides.add(new JScrollPane(side));
    return side;
  }

  private static Path path(String uri) {
    return Path.of(URI.create(uri));
  }

  private static void requireUiThread() {
    if (!SwingUtilities.isEventDispatchThread()) {
      throw new AssertionError("An IDE allows this only on its UI thread.");
    }
  }
}
