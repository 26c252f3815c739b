package tacit.core.review;

import java.util.List;
import java.util.Optional;
import tacit.core.Failure;
import tacit.core.lsp.Suggestion;

/** A suggestion as the diff viewer shows it: the whole file, before and after. */
record Proposal(Suggestion suggestion, String before, String after) {
  Proposal(Suggestion suggestion, String before) {
    this(suggestion, before, suggestion.appliedTo(before));
  }

  /** One of the agent's files, which brings both texts. A document holds only \n. */
  static Proposal ofFile(Suggestion file) {
    return new Proposal(file, asInDocument(file.before()), asInDocument(file.after()));
  }

  /** The target's first line in {@code after}, from 0. Added imports have moved it down. */
  int targetStart() {
    return lines(after).size() - linesBelow() - lines(suggestion.target().newText()).size();
  }

  /**
   * The target's text in the user's version of {@code after}, if that differs. The server takes a
   * whole file too, but could not tell it for one if the user had typed while the model wrote.
   */
  Optional<String> editedTarget(String edited) {
    if (edited.equals(after)) {
      return Optional.empty();
    }
    if ("delete".equals(suggestion.kind()) || "move".equals(suggestion.kind())) {
      throw new Failure("edited", "This is taken as it is, or not at all. Undo your changes first.");
    }
    List<String> ours = lines(after);
    List<String> theirs = lines(edited);
    int start = targetStart();
    int end = theirs.size() - linesBelow();
    int ourEnd = ours.size() - linesBelow();
    if (end < start
        || !theirs.subList(0, start).equals(ours.subList(0, start))
        || !theirs.subList(end, theirs.size()).equals(ours.subList(ourEnd, ours.size()))) {
      throw new Failure("edited", "Only lines " + (start + 1) + " to " + ourEnd
          + " can be changed here. Undo your other changes, and make them after you accept.");
    }
    var target = new StringBuilder();
    theirs.subList(start, end).forEach(line -> target.append(line).append('\n'));
    return Optional.of(target.toString());
  }

  private int linesBelow() {
    var end = suggestion.target().range().end();
    // At the end of a file without a last line end, the target stops within its last line.
    return Math.max(0, lines(before).size() - end.line() - Integer.signum(end.character()));
  }

  private static String asInDocument(String text) {
    return text == null ? "" : text.replaceAll("\r\n?", "\n");
  }

  private static List<String> lines(String text) {
    return text.lines().toList();
  }
}
