package tacit.core.lsp;

/** Positions as LSP has them. Java's strings count UTF-16 units too, and lines end in "\n". */
public record Range(Position start, Position end) {
  public record Position(int line, int character) {
    static Position of(String text, int offset) {
      int line = (int) text.chars().limit(offset).filter(each -> each == '\n').count();
      return new Position(line, offset - text.lastIndexOf('\n', offset - 1) - 1);
    }

    /** Beyond the end of a line or of the text means that end. */
    int offsetIn(String text) {
      int lineStart = 0;
      for (int passed = 0; passed < line; passed++) {
        lineStart = text.indexOf('\n', lineStart) + 1;
        if (lineStart == 0) {
          return text.length();
        }
      }
      int lineEnd = text.indexOf('\n', lineStart);
      return lineStart + Math.min(character, (lineEnd < 0 ? text.length() : lineEnd) - lineStart);
    }
  }

  static Range of(String text, int start, int end) {
    return new Range(Position.of(text, start), Position.of(text, end));
  }
}
