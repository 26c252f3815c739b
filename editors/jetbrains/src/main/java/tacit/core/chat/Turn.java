package tacit.core.chat;

import java.util.List;
import tacit.core.Failure;
import tacit.core.Place;
import tacit.core.Signal;

/** A message, and what has come of it so far. */
final class Turn {
  record Exchange(String message, String reply) {}

  final Signal changed = new Signal();
  final String message;
  /** Null if the message went without code. */
  final Place place;

  String reply = "";
  String progress = "Asking the model";
  List<String> warnings = List.of();
  Failure failure;
  /** The finished turn without its secrets, which is how the server gets it back. */
  Exchange redacted;

  Turn(String message, Place place) {
    this.message = message;
    this.place = place;
  }

  boolean isOver() {
    return failure != null || redacted != null;
  }
}
