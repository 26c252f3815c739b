package tacit.core.lsp;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import tacit.core.Ide.Replacement;

/** The form that the server sends to a client that has {@code documentChanges}, as LSP4IJ has. */
public record WorkspaceEdit(List<Change> documentChanges) {
  /** Either a {@code kind} of operation on a file, or a document's edits. */
  public record Change(
      String kind,
      String uri,
      String oldUri,
      String newUri,
      Document textDocument,
      List<TextEdit> edits) {
    List<Replacement> replacementsIn(String text) {
      var replacements = new ArrayList<Replacement>();
      for (TextEdit edit : edits) {
        int start = edit.range().start().offsetIn(text);
        int end = edit.range().end().offsetIn(text);
        // A file that is not open was read from disk, line ends and all. A document holds only \n.
        replacements.add(new Replacement(start, end, edit.newText().replaceAll("\r\n?", "\n")));
      }
      // Sorted and then reversed, so that two insertions at one place keep their order.
      replacements.sort(Comparator.comparingInt(Replacement::start));
      Collections.reverse(replacements);
      return replacements;
    }

    String appliedTo(String text) {
      var result = new StringBuilder(text);
      replacementsIn(text).forEach(each -> result.replace(each.start(), each.end(), each.text()));
      return result.toString();
    }
  }

  /** {@code version} is null for a file that the server has read from disk, or is to create. */
  public record Document(String uri, Integer version) {}

  public record TextEdit(Range range, String newText) {}

  List<Change> textChanges() {
    return documentChanges.stream().filter(each -> each.textDocument() != null).toList();
  }

  List<Change> operations(String kind) {
    return documentChanges.stream().filter(each -> kind.equals(each.kind())).toList();
  }

  boolean creates(String uri) {
    return operations("create").stream().anyMatch(each -> uri.equals(each.uri()));
  }
}
