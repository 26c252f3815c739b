package tacit.core.lsp;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import tacit.core.Failure;
import tacit.core.Ide;

/** A command on its way: it waits for the server to start and to have the file, and then goes. */
final class Request<T> {
  private static final int CATCH_UP_SECONDS = 15;

  private final Ide ide;
  private final Command command;
  private final Class<T> type;
  private final Watcher watcher;
  private final CompletableFuture<T> result = new CompletableFuture<>();

  Request(Ide ide, Command command, Class<T> type, Watcher watcher) {
    this.ide = ide;
    this.command = command;
    this.type = type;
    this.watcher = watcher;
  }

  CompletableFuture<T> sendTo(CompletableFuture<Connection> server) {
    then(server, connection -> sendOnceKnown(connection, new CompletableFuture<Void>()
        .completeOnTimeout(null, CATCH_UP_SECONDS, TimeUnit.SECONDS)));
    return result;
  }

  private void sendOnceKnown(Connection connection, CompletableFuture<Void> deadline) {
    CompletableFuture<Void> change = connection.texts.nextChange();
    if (command.file() == null || agreesWith(connection.texts)) {
      send(connection);
    } else if (deadline.isDone()) {
      throw new Failure(
          "editor_behind",
          "The IDE has not yet told Tacit of your latest changes, perhaps because it is indexing. "
              + "Try again, or close the file and open it again.");
    } else {
      then(CompletableFuture.anyOf(change, deadline), any -> sendOnceKnown(connection, deadline));
    }
  }

  private boolean agreesWith(KnownTexts texts) {
    Optional<String> now = ide.text(command.file());
    if (command.text() != null && !now.equals(Optional.of(command.text()))) {
      throw new Failure("conflict", "The file changed before Tacit could read it. Ask again.");
    }
    return texts.agreeWith(ide, command.file());
  }

  private void send(Connection connection) {
    CompletableFuture<Object> answer = connection.execute(command, new Watcher(
        whileRunning(watcher.onText()),
        whileRunning(watcher.onProgress()),
        whileRunning(watcher.onStep())));
    result.whenComplete((value, error) -> {
      if (result.isCancelled()) {
        answer.cancel(true);
      }
    });
    then(answer.thenApply(value -> Json.read(value, type)), result::complete);
  }

  private <V> Consumer<V> whileRunning(Consumer<V> listener) {
    return news -> then(CompletableFuture.completedFuture(news), listener);
  }

  /** Goes on on the UI thread, unless the request is over by then. Any failure ends it. */
  private <V> void then(CompletableFuture<V> step, Consumer<V> next) {
    step.whenCompleteAsync((value, error) -> {
      try {
        if (error != null) {
          result.completeExceptionally(Failure.of(error));
        } else if (!result.isDone()) {
          next.accept(value);
        }
      } catch (RuntimeException thrown) {
        result.completeExceptionally(Failure.of(thrown));
      }
    }, ide::later);
  }
}
