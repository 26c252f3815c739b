import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.eclipse.lsp4j.*;
import org.eclipse.lsp4j.services.LanguageServer;
import tacit.core.Place;

/** A document in an editor. As in LSP4IJ, its changes pile up until they are flushed. */
final class OpenFile {
  final String uri;
  final Deque<String> undoSteps = new ArrayDeque<>();
  String text;
  String saved;
  int start;
  int end;
  List<Place.Problem> problems = List.of();

  private final List<TextDocumentContentChangeEvent> unreported = new ArrayList<>();
  private int version;

  OpenFile(String uri, String text) {
    this.uri = uri;
    this.text = text;
    saved = text;
  }

  void replace(int from, int to, String with) {
    if (with.contains("\r")) {
      throw new AssertionError("An IntelliJ document refuses any line end but \\n.");
    }
    unreported.add(new TextDocumentContentChangeEvent(range(from, to), with));
    text = text.substring(0, from) + with + text.substring(to);
    start = end = from + with.length();
  }

  Range range(int from, int to) {
    return new Range(position(from), position(to));
  }

  void announce(LanguageServer server) {
    unreported.clear();
    var item = new TextDocumentItem(uri, "", ++version, text);
    server.getTextDocumentService().didOpen(new DidOpenTextDocumentParams(item));
  }

  void flush(LanguageServer server) {
    if (!unreported.isEmpty()) {
      var document = new VersionedTextDocumentIdentifier(uri, ++version);
      server.getTextDocumentService()
          .didChange(new DidChangeTextDocumentParams(document, List.copyOf(unreported)));
      unreported.clear();
    }
  }

  private Position position(int offset) {
    String[] lines = text.substring(0, offset).split("\n", -1);
    return new Position(lines.length - 1, lines[lines.length - 1].length());
  }
}
