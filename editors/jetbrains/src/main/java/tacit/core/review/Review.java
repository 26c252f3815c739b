package tacit.core.review;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Notices;
import tacit.core.Place;
import tacit.core.lsp.Command;
import tacit.core.lsp.Server;
import tacit.core.lsp.Suggestion;
import tacit.core.lsp.Watcher;

/** One suggestion, from its arrival to a decision. Closing its diff viewer decides nothing. */
public final class Review {
  static final String NO_LONGER_WAITING = "That suggestion is no longer waiting.";
  private static final String LOSES_CHANGES =
      "That would lose your changes. Accept, or undo them first.";

  private record WithoutLesson(Suggestion suggestion) {}

  private final Ide ide;
  private final Server server;
  private final Notices notices;
  private final Consumer<Review> onOver;
  /** Null unless it is one of the agent's files. */
  private final Series series;
  private final ReviewPanel panel;
  private Proposal proposal;
  private Ide.Diff diff;
  private CompletableFuture<?> running = CompletableFuture.completedFuture(null);
  private CompletableFuture<?> refining = running;
  private boolean isOver;

  Review(
      Ide ide,
      Server server,
      Notices notices,
      Suggestion suggestion,
      Series series,
      Consumer<Review> onOver) {
    this.ide = ide;
    this.server = server;
    this.notices = notices;
    this.onOver = onOver;
    this.series = series;
    panel = series == null
        ? new ReviewPanel(this)
        : new ReviewPanel(this, suggestion, series.add(this), series.size);
    show(suggestion);
  }

  public void open() {
    if (diff != null) {
      diff.raise();
    } else if (isOver) {
      notices.tell(NO_LONGER_WAITING);
    } else {
      diff = ide.showDiff("Tacit: " + fileName(), panel.component(), panel.focus(), this::onClose);
      compare();
    }
  }

  public void accept() {
    run("Applying…", this::onAccepted, () -> {
      String text = diff == null ? null : proposal.editedTarget(diff.rightSide()).orElse(null);
      return server.send(decision("tacit.accept").with("text", text), Suggestion.class);
    });
  }

  public void reject(String reason) {
    var command = decision("tacit.reject").with("reason", reason.isEmpty() ? null : reason);
    run("Rejecting…", rejected -> goOn(), () -> server.send(command, Suggestion.class));
  }

  void refine(String instruction) {
    run("Asking the model…", this::show, () -> {
      if (instruction.isEmpty()) {
        throw new Failure("no_instruction", "Type what should be different, and then refine.");
      }
      requireUnedited();
      var command = about("tacit.edit", "refine").with("instruction", instruction);
      var refined = server.send(command, Suggestion.class, new Watcher(text -> {}, panel::report));
      refining = refined;
      return refined;
    });
  }

  /** {@code action} is skip, exclude or mute: not this time, not in this folder, or never. */
  void doWithout(String lesson, String action) {
    var command = about("tacit.lessons", "suggestion").with("action", action).with("id", lesson);
    run("Taking the lesson out…", result -> showInstead(result.suggestion()), () -> {
      requireUnedited();
      return server.send(command, WithoutLesson.class);
    });
  }

  /** It comes round again after the others. */
  void skip() {
    if (isEdited()) {
      fail(new Failure("edited", LOSES_CHANGES));
    } else {
      diff.close();
      series.after(this).filter(next -> next != this).ifPresent(Review::open);
    }
  }

  /** The agent's next turn replaces it, and a task may be dismissed. */
  void notice(Suggestion ended) {
    if (ended.id().equals(proposal.suggestion().id()) && running.isDone()) {
      giveUp();
    }
  }

  boolean isOver() {
    return isOver;
  }

  boolean isOnShow() {
    return diff != null;
  }

  Review firstOfItsSeries() {
    return series == null ? this : series.first().orElse(this);
  }

  /** Only the model can be stopped: a decision that has been sent runs to its end. */
  void stop() {
    refining.cancel(true);
  }

  String uri() {
    return proposal.suggestion().uri();
  }

  /** The server has lost it, or a newer one has come. What the user wrote in it stays on show. */
  void giveUp() {
    if (isEdited()) {
      markOver();
      panel.showOver("This can no longer be accepted. Copy what you need, and ask again.");
    } else {
      end();
    }
  }

  private void show(Suggestion suggestion) {
    proposal = series == null
        ? new Proposal(suggestion, server.textBefore(suggestion))
        : Proposal.ofFile(suggestion);
    panel.show(proposal);
    if (diff != null) {
      compare();
    }
  }

  private void showInstead(Suggestion suggestion) {
    show(series == null
        ? suggestion
        : suggestion.replacing(proposal.suggestion(), server.textBefore(suggestion)));
  }

  private void compare() {
    diff.compare(fileName(), proposal.before(), proposal.after());
  }

  private void onAccepted(Suggestion accepted) {
    Suggestion suggestion = proposal.suggestion();
    markOver();
    if (!"delete".equals(suggestion.kind())) {
      ide.open(suggestion.newUri() == null ? uri() : suggestion.newUri());
    }
    goOn();
    List<String> seen = suggestion.warnings();
    accepted.warnings().stream().filter(each -> !seen.contains(each)).forEach(notices::tell);
  }

  /** One thing at a time, so that a double click accepts once. */
  private <T> void run(String doing, Consumer<T> then, Supplier<CompletableFuture<T>> work) {
    if (isOver || !running.isDone()) {
      return;
    }
    running = CompletableFuture.completedFuture(work)
        .thenCompose(Supplier::get)
        .thenAccept(then)
        .exceptionally(this::fail);
    if (!running.isDone()) {
      panel.showBusy(doing, !refining.isDone());
    }
  }

  private Void fail(Throwable error) {
    Failure failure = Failure.of(error);
    if (isOver) {
      return null;
    }
    panel.show(failure, notices.remedies(failure));
    if (failure.is("unknown_suggestion", "already_decided")) {
      giveUp();
    }
    if (diff == null) {
      notices.fail(failure);
    }
    return null;
  }

  private Command decision(String name) {
    return about(name, "id");
  }

  private Command about(String name, String idField) {
    return Command.named(name).touching(uri()).with(idField, proposal.suggestion().id());
  }

  private boolean isEdited() {
    return diff != null && !diff.rightSide().equals(proposal.after());
  }

  private void requireUnedited() {
    if (isEdited()) {
      throw new Failure("edited", LOSES_CHANGES);
    }
  }

  private String fileName() {
    return Place.fileName(uri());
  }

  private void onClose() {
    diff = null;
    stop();
  }

  private void markOver() {
    isOver = true;
    stop();
    onOver.accept(this);
  }

  private void goOn() {
    end();
    if (series != null) {
      series.after(this).ifPresent(Review::open);
    }
  }

  private void end() {
    markOver();
    if (diff != null) {
      diff.close();
    }
  }
}
