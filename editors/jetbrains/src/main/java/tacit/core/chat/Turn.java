package tacit.core.chat;

import java.util.ArrayList;
import java.util.List;
import tacit.core.Failure;
import tacit.core.Place;
import tacit.core.Signal;
import tacit.core.lsp.Step;

/** A message, and what has come of it so far. */
final class Turn {
  record Exchange(String message, String reply) {}

  /** A step, and the words that the model wrote before it. */
  record Taken(String words, Step step) {}

  final List<Taken> steps = new ArrayList<>();
  final Signal changed = new Signal();
  final String message;
  /** Null if the message went without code. */
  final Place place;

  String reply = "";
  String progress = "Asking the model";
  List<String> warnings = List.of();
  boolean hasSuggested;
  Failure failure;
  /** The finished turn without its secrets, which is how the server gets it back. */
  Exchange redacted;

  Turn(String message, Place place) {
    this.message = message;
    this.place = place;
  }

  void take(Step step) {
    for (int at = 0; at < steps.size(); at++) {
      if (steps.get(at).step().number() == step.number()) {
        steps.set(at, new Taken(steps.get(at).words(), step));
        return;
      }
    }
    steps.add(new Taken(reply.strip(), step));
    reply = "";
  }

  /** After a turn that changed nothing, that would take back an earlier one. */
  boolean canBeRolledBack() {
    return hasSuggested && !steps.isEmpty();
  }

  /** Asking again must not do a thing twice. */
  boolean canBeRetried() {
    boolean hasActed =
        canBeRolledBack() || message.startsWith("/task") || message.startsWith("/rollback");
    return failure != null || !hasActed;
  }

  boolean isOver() {
    return failure != null || redacted != null;
  }
}
