package tacit.core.chat;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Place;
import tacit.core.Signal;
import tacit.core.lsp.Command;
import tacit.core.lsp.Server;
import tacit.core.lsp.Suggestion;
import tacit.core.lsp.Watcher;
import tacit.core.review.Reviews;

/** The conversation. It holds the state, and the panel only draws it. */
public final class Chat {
  /** The server reads {@code @path} and {@code @diff} itself. */
  private static final Pattern THIS_FILE = Pattern.compile("(^|\\s)@file\\b(?![./-]\\w)");

  private record Attachment(String label, String text, String uri) {}

  private record Answer(
      String reply, Turn.Exchange redacted, Suggestion suggestion, List<String> warnings) {}

  /** When a turn comes, ends or goes. */
  final Signal changed = new Signal();

  private final Ide ide;
  private final Server server;
  private final Reviews reviews;
  private final List<Turn> turns = new ArrayList<>();
  private String conversation = UUID.randomUUID().toString();
  private CompletableFuture<Answer> running = CompletableFuture.completedFuture(null);

  public Chat(Ide ide, Server server, Reviews reviews) {
    this.ide = ide;
    this.server = server;
    this.reviews = reviews;
  }

  /** {@code place} is null for a message that is about no code. */
  public void send(String message, Place place) {
    stop();
    var turn = new Turn(message, place);
    var watcher = new Watcher(
        text -> update(turn, () -> turn.reply += text),
        progress -> update(turn, () -> turn.progress = progress),
        step -> update(turn, () -> turn.take(step)));
    running = server.send(command(turn), Answer.class, watcher);
    turns.add(turn);
    changed.fire();
    running.whenComplete((answer, error) -> {
      if (error == null) {
        finish(turn, answer);
      } else {
        turn.failure = Failure.of(error);
      }
      turn.changed.fire();
      changed.fire();
    });
  }

  public void clear() {
    stop();
    turns.clear();
    conversation = UUID.randomUUID().toString();
    changed.fire();
  }

  void send(String message, boolean withCode) {
    send(message, withCode ? ide.place().orElse(null) : null);
  }

  void stop() {
    running.cancel(true);
  }

  /** Asks the last question again: about the same code if unchanged, or else at the caret. */
  void retry() {
    Turn last = turns.remove(turns.size() - 1);
    Place place = last.place;
    if (place == null || ide.text(place.uri()).filter(place.text()::equals).isPresent()) {
      send(last.message, place);
    } else {
      send(last.message, true);
    }
  }

  boolean isBusy() {
    return !running.isDone();
  }

  List<Turn> turns() {
    return List.copyOf(turns);
  }

  /** Places a block of code in the current file, through a review. */
  CompletableFuture<Void> apply(String code) {
    return ide.place()
        .map(place -> Command.at("tacit.apply", place).with("code", code))
        .map(command -> server.send(command, Suggestion.class))
        .orElseGet(() -> CompletableFuture.failedFuture(
            new Failure("no_file", "Open the file that this code is for.")))
        .thenAccept(suggestion -> reviews.add(suggestion, true));
  }

  void copy(String code) {
    ide.copy(code);
  }

  private Command command(Turn turn) {
    // A folder picks the workspace without showing the model any file.
    Command command = turn.place == null
        ? Command.named("tacit.chat").with("uri", ide.projectUri())
        : Command.at("tacit.chat", turn.place);
    List<Attachment> attachments = ide.place().stream()
        .filter(place -> THIS_FILE.matcher(turn.message).find())
        .map(place -> new Attachment(Place.fileName(place.uri()), place.text(), place.uri()))
        .toList();
    // Sent each time, so that the conversation outlives a restart of the server.
    var history = turns.stream().map(each -> each.redacted).filter(Objects::nonNull).toList();
    return command.with("message", turn.message)
        .with("attachments", attachments)
        .with("conversation", conversation)
        .with("history", history);
  }

  private void finish(Turn turn, Answer answer) {
    turn.reply = answer.reply();
    turn.warnings = answer.warnings();
    turn.redacted = answer.redacted();
    turn.hasSuggested = answer.suggestion() != null;
    if (turn.hasSuggested) {
      // The user may be typing the next message.
      reviews.add(answer.suggestion(), false);
    }
  }

  private static void update(Turn turn, Runnable change) {
    change.run();
    turn.changed.fire();
  }
}
