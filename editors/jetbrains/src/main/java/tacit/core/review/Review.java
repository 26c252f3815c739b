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
  private record WithoutLesson(Suggestion suggestion) {}

  private final Ide ide;
  private final Server server;
  private final Notices notices;
  private final Consumer<Review> onOver;
  private final ReviewPanel panel = new ReviewPanel(this);
  private Proposal proposal;
  private Ide.Diff diff;
  private CompletableFuture<?> running = CompletableFuture.completedFuture(null);
  private CompletableFuture<?> refining = running;
  private boolean isOver;

  Review(Ide ide, Server server, Notices notices, Suggestion suggestion, Consumer<Review> onOver) {
    this.ide = ide;
    this.server = server;
    this.notices = notices;
    this.onOver = onOver;
    show(suggestion);
  }

  public void open() {
    if (diff != null) {
      diff.raise();
    } else if (isOver) {
      notices.tell("That suggestion is no longer waiting.");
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
    run("Rejecting…", rejected -> end(), () -> server.send(command, Suggestion.class));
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
    run("Taking the lesson out…", result -> show(result.suggestion()), () -> {
      requireUnedited();
      return server.send(command, WithoutLesson.class);
    });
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
    proposal = new Proposal(suggestion, server.textBefore(suggestion));
    panel.show(proposal);
    if (diff != null) {
      compare();
    }
  }

  private void compare() {
    diff.compare(fileName(), proposal.before(), proposal.after());
  }

  private void onAccepted(Suggestion accepted) {
    end();
    ide.open(uri());
    List<String> seen = proposal.suggestion().warnings();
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
      throw new Failure("edited", "That would lose your changes. Accept, or undo them first.");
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

  private void end() {
    markOver();
    if (diff != null) {
      diff.close();
    }
  }
}
