package tacit.core.lsp;

import com.google.gson.JsonObject;
import java.util.List;
import tacit.core.Place;

/**
 * One of the server's commands. It is not sent until the server has the latest text of {@code
 * file}, if there is one. If its positions refer to a {@code text}, the file must still have that.
 */
public record Command(String name, JsonObject argument, String file, String text) {
  private record Diagnostic(Range range, String message, String source) {}

  public static Command named(String name) {
    return new Command(name, new JsonObject(), null, null);
  }

  public static Command at(String name, Place place) {
    String text = place.text();
    List<Diagnostic> diagnostics = place.problems().stream()
        .map(each -> new Diagnostic(
            Range.of(text, each.start(), each.end()), each.message(), each.inspection()))
        .toList();
    return new Command(name, new JsonObject(), place.uri(), text)
        .with("uri", place.uri())
        .with("range", Range.of(text, place.start(), place.end()))
        .with("diagnostics", diagnostics);
  }

  /** For a command that acts on a file as it is when the command arrives. */
  public Command touching(String uri) {
    return new Command(name, argument, uri, null);
  }

  /** A null value is left out. */
  public Command with(String field, Object value) {
    JsonObject more = argument.deepCopy();
    if (value != null) {
      more.add(field, Json.of(value));
    }
    return new Command(name, more, file, text);
  }
}
