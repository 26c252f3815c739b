package tacit.core.chat;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tacit.core.ui.Text.Emphasis;

/**
 * The little Markdown that a reply needs: fences, headings, bullets, bold and inline code. All
 * else, HTML, links and images included, stays the text that it is.
 */
final class Markdown {
  private static final Pattern FENCE = Pattern.compile("( *)(`{3,}(?=[^`]*$)|~{3,})(.*)");
  private static final Pattern HEADING = Pattern.compile("#{1,6} +(.*)");
  private static final Pattern BULLET = Pattern.compile("^( *)[-*+] +");
  private static final Pattern INLINE = Pattern.compile("`([^`]+)`|\\*\\*([^*\\s][^*]*)\\*\\*");

  sealed interface Part {}

  record Prose(String text, List<Emphasis> emphases) implements Part {}

  /** It is not complete while the model is writing it, or if the reply was cut off there. */
  record Code(String text, boolean isComplete) implements Part {}

  private Markdown() {}

  static List<Part> read(String reply) {
    var parts = new ArrayList<Part>();
    var held = new ArrayList<String>();
    Matcher open = null;
    for (String line : reply.lines().toList()) {
      Matcher fence = FENCE.matcher(line);
      if (open == null && fence.matches()) {
        addProse(parts, held);
        open = fence;
      } else if (open != null && fence.matches() && closes(fence, open)) {
        parts.add(new Code(String.join("\n", held), true));
        open = null;
      } else {
        held.add(open == null ? line : withoutIndent(line, open.group(1).length()));
        continue;
      }
      held.clear();
    }
    if (open == null) {
      addProse(parts, held);
    } else {
      parts.add(new Code(String.join("\n", held), false));
    }
    return parts;
  }

  /** A fence that is indented further is inside the code, as in a docstring's example. */
  private static boolean closes(Matcher fence, Matcher open) {
    return fence.group(2).startsWith(open.group(2))
        && fence.group(3).isBlank()
        && fence.group(1).length() < open.group(1).length() + 4;
  }

  private static String withoutIndent(String line, int most) {
    return line.substring(Math.min(most, line.length() - line.stripLeading().length()));
  }

  private static void addProse(List<Part> parts, List<String> lines) {
    var text = new StringBuilder();
    var emphases = new ArrayList<Emphasis>();
    for (String line : String.join("\n", lines).strip().lines().toList()) {
      text.append(text.isEmpty() ? "" : "\n");
      int start = text.length();
      Matcher heading = HEADING.matcher(line);
      if (heading.matches()) {
        addInline(heading.group(1), text, emphases);
        emphases.add(new Emphasis(start, text.length() - start, false));
      } else {
        addInline(BULLET.matcher(line).replaceFirst("$1• "), text, emphases);
      }
    }
    if (!text.isEmpty()) {
      parts.add(new Prose(text.toString(), emphases));
    }
  }

  private static void addInline(String line, StringBuilder text, List<Emphasis> emphases) {
    Matcher marked = INLINE.matcher(line);
    int done = 0;
    while (marked.find()) {
      int start = text.append(line, done, marked.start()).length();
      boolean isCode = marked.group(1) != null;
      if (isCode) {
        text.append(marked.group(1));
      } else {
        addInline(marked.group(2), text, emphases);
      }
      emphases.add(new Emphasis(start, text.length() - start, isCode));
      done = marked.end();
    }
    text.append(line, done, line.length());
  }
}
