package tacit.core.lsp;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.lsp4j.CodeAction;
import org.eclipse.lsp4j.CodeLens;
import org.eclipse.lsp4j.jsonrpc.messages.Either;
import tacit.core.Place;

/** The command of one of the server's code actions or lenses. */
public record Offer(String command, JsonObject argument) {
  /** The id of the IDE's action that takes offers, with the command's name and its argument. */
  public static final String ACTION = "Tacit.Offer";

  private static final List<String> NEEDING_THE_PLUGIN = List.of("tacit.edit", "tacit.chat");

  /**
   * LSP4IJ would send an offer straight back to the server and throw the result away. A command
   * that the server does not have, it gives to the IDE's action of that id.
   */
  static void redirectAll(Object result) {
    if (!(result instanceof List<?> items)) {
      return;
    }
    for (Object item : items) {
      if (item instanceof Either<?, ?> either && either.getRight() instanceof CodeAction action) {
        redirect(action.getCommand());
      } else if (item instanceof CodeLens lens) {
        redirect(lens.getCommand());
      }
    }
  }

  public boolean isChat() {
    return command.equals("tacit.chat");
  }

  public String message() {
    return field("message");
  }

  public boolean needsInstruction() {
    return field("instruction").isEmpty();
  }

  public Command toCommand(Place caret) {
    return new Command(command, argument, caret.uri(), caret.text());
  }

  /** It may be about other lines than those at the caret. */
  public Place place(Place caret) {
    Range range = Json.read(argument.get("range"), Range.class);
    int start = range.start().offsetIn(caret.text());
    int end = range.end().offsetIn(caret.text());
    return new Place(caret.uri(), caret.text(), start, end, caret.problems());
  }

  private static void redirect(org.eclipse.lsp4j.Command command) {
    if (command != null && NEEDING_THE_PLUGIN.contains(command.getCommand())) {
      var arguments = new ArrayList<>(command.getArguments());
      arguments.add(0, Json.of(command.getCommand()));
      command.setArguments(arguments);
      command.setCommand(ACTION);
    }
  }

  private String field(String name) {
    JsonElement value = argument.get(name);
    return value == null || value.isJsonNull() ? "" : value.getAsString();
  }
}
