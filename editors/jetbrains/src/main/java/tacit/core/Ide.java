package tacit.core;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.swing.JComponent;

/**
 * All that the core needs from an IDE. The core imports nothing of IntelliJ's, so that it can be
 * tested without one. Every method but {@link #later} is called on the UI thread. None may wait.
 */
public interface Ide {
  /** Runs on the UI thread, when documents may be changed. */
  void later(Runnable work);

  /** Stops the language server if it runs, and has the LSP client launch a new one. */
  void startServer();

  void stopServer();

  String projectUri();

  /** The selection in the editor that the user is working in. */
  Optional<Place> place();

  /** With line ends of "\n" alone. Empty if there is no such file. */
  Optional<String> text(String uri);

  boolean isUnsaved(String uri);

  /** As one undo step, edits first, creating any missing file. Throws a Failure if it cannot. */
  void edit(List<FileEdit> edits, List<Move> moves);

  void open(String uri);

  void copy(String text);

  /** A popup at the caret, which stays until it is closed or the user presses Escape. */
  Popup showPopup(JComponent content, JComponent focus, Runnable onClose);

  /** The diff viewer, with {@code controls} below it. */
  Diff showDiff(String title, JComponent controls, JComponent focus, Runnable onClose);

  /** A tab of the tool window, by its title. */
  void showTab(String title, JComponent focus);

  void showSettings();

  /** A notification that does not take the focus. {@code onClose} runs after any button. */
  void show(boolean isProblem, String html, Map<String, Runnable> buttons, Runnable onClose);

  /** Its replacements are in the order to make them in: from the end of the file to its start. */
  record FileEdit(String uri, List<Replacement> replacements) {}

  /** With a null {@code newUri}, the file is deleted. */
  record Move(String uri, String newUri) {}

  record Replacement(int start, int end, String text) {}

  interface Popup {
    boolean hasFocus();

    void fitContent();

    void close();
  }

  interface Diff {
    /** The right side can be edited. The file's name chooses the highlighting. */
    void compare(String fileName, String before, String after);

    String rightSide();

    void raise();

    void close();
  }
}
