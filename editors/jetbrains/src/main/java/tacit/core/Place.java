package tacit.core;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A selection, as offsets into the file's text at that moment, and the problems on its lines. */
public record Place(String uri, String text, int start, int end, List<Problem> problems) {
  /** What one of the IDE's inspections found. {@code inspection} may be null. */
  public record Problem(int start, int end, String message, String inspection) {}

  /** As in "cart.py:3-5". */
  public String describe() {
    int first = lineOf(start);
    int last = lineOf(Math.max(start, end - 1));
    return fileName(uri) + ":" + first + (last > first ? "-" + last : "");
  }

  public static String fileName(String uri) {
    String name = uri.substring(uri.lastIndexOf('/') + 1);
    // The decoder is made for forms, in which a plus is a space.
    return URLDecoder.decode(name.replace("+", "%2B"), StandardCharsets.UTF_8);
  }

  private int lineOf(int offset) {
    return 1 + (int) text.chars().limit(offset).filter(each -> each == '\n').count();
  }
}
