package tacit.core.lsp;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Notices;
import tacit.core.Signal;
import tacit.core.setup.Installation;
import tacit.core.setup.Job;

/**
 * The project's language server: starting it, sending it commands, and knowing how it is. All
 * happens on the UI thread, results included, except where a method says otherwise.
 */
public final class Server {
  public final Signal changed = new Signal();
  public final Signal stopped = new Signal();
  public final Signal learned = new Signal();
  public final Signal tasksChanged = new Signal();

  private final Ide ide;
  private final Installation installation;
  private final Notices notices;
  private volatile Path executable;
  private volatile Connection launched;
  private CompletableFuture<Connection> ready = new CompletableFuture<>();
  private CompletableFuture<Path> finding;
  private Status status;
  private Failure problem;
  private int waitingForTheModel;
  private Consumer<Suggestion> unasked = suggestion -> {};

  public Server(Ide ide, Installation installation, Notices notices) {
    this.ide = ide;
    this.installation = installation;
    this.notices = notices;
  }

  public Optional<Status> status() {
    return Optional.ofNullable(status);
  }

  public Optional<Failure> problem() {
    return Optional.ofNullable(problem);
  }

  public boolean isBusy() {
    return waitingForTheModel > 0;
  }

  /** For a suggestion that is over, or that no command of ours asked for, such as a chat file's. */
  public void onUnasked(Consumer<Suggestion> listener) {
    unasked = listener;
  }

  /** Whether there is a program to launch. On any thread. */
  public boolean isFound() {
    return executable != null;
  }

  public void restart() {
    executable = null;
    launched = null;
    awaitConnection();
    CompletableFuture<Path> search = new Job(step -> {}).start(installation::find);
    finding = search;
    search.whenCompleteAsync((found, error) -> {
      if (search != finding) {
        return;
      }
      executable = found;
      if (error == null) {
        ide.startServer();
      } else {
        ide.stopServer();
        fail(Failure.of(error));
        notices.fail(problem);
      }
    }, ide::later);
  }

  /** For the IDE's LSP client, on a thread of its own. It does this again after a crash. */
  public Connection launch() {
    Connection connection;
    try {
      Path program = Optional.ofNullable(executable).orElseThrow(Connection::stopped);
      connection = new Connection(
          installation.launch(program),
          () -> ide.later(learned::fire),
          () -> ide.later(tasksChanged::fire),
          suggestion -> ide.later(() -> unasked.accept(suggestion)));
    } catch (Failure failure) {
      ide.later(() -> fail(failure));
      throw failure;
    }
    launched = connection;
    connection.initialized.thenRun(() -> ifLatest(connection, () -> connect(connection)));
    connection.onExit(() -> ifLatest(connection, () -> fail(Connection.stopped())));
    return connection;
  }

  /** Nothing here comes from the project, which must not choose the endpoint. On any thread. */
  public Object initializationOptions() {
    boolean isPaused = installation.preferences().isLearningPaused();
    Map<String, Object> settings = isPaused ? Map.of("learn", false) : Map.of();
    return Json.of(Map.of("review", "client", "settings", settings));
  }

  public <T> CompletableFuture<T> send(Command command, Class<T> type) {
    return new Request<>(ide, command, type, Watcher.NOBODY).sendTo(ready);
  }

  /** For a command that waits for the model. Cancelling the result stops the model. */
  public <T> CompletableFuture<T> send(Command command, Class<T> type, Watcher watcher) {
    CompletableFuture<T> result = new Request<>(ide, command, type, watcher).sendTo(ready);
    waitingForTheModel++;
    changed.fire();
    result.whenComplete((value, error) -> {
      waitingForTheModel--;
      changed.fire();
      refresh();
    });
    return result;
  }

  public void refresh() {
    CompletableFuture<Connection> asked = ready;
    send(Command.named("tacit.status"), Status.class).thenAccept(answer -> {
      if (asked == ready) {
        Status.Problem fault = answer.problem();
        show(answer, fault == null ? null : new Failure(fault.code(), fault.message()));
      }
    });
  }

  /** The text that a suggestion's positions refer to. */
  public String textBefore(Suggestion suggestion) {
    if (suggestion.edit().textChanges().isEmpty()) {
      return ide.text(suggestion.uri()).orElse(""); // It is only moved.
    }
    WorkspaceEdit.Document document = suggestion.change().textDocument();
    if (document.version() == null) {
      return ide.text(document.uri()).orElse("");
    }
    return textSent(document).orElseThrow(() ->
        new Failure("conflict", "The file was closed or has changed too much since. Ask again."));
  }

  boolean hasLatest(String uri) {
    return launched != null && launched.texts.agreeWith(ide, uri);
  }

  Optional<String> textSent(WorkspaceEdit.Document document) {
    return Optional.ofNullable(launched)
        .flatMap(connection -> connection.texts.at(document.uri(), document.version()));
  }

  private void ifLatest(Connection connection, Runnable work) {
    ide.later(() -> {
      if (connection == launched) {
        work.run();
      }
    });
  }

  private void connect(Connection connection) {
    awaitConnection();
    ready.complete(connection);
    refresh();
    learned.fire();
  }

  private void fail(Failure failure) {
    awaitConnection();
    ready.completeExceptionally(failure);
    show(null, failure);
  }

  private void awaitConnection() {
    if (ready.isDone()) {
      ready = new CompletableFuture<>();
      stopped.fire();
    }
    show(null, null);
  }

  private void show(Status newStatus, Failure newProblem) {
    status = newStatus;
    problem = newProblem;
    changed.fire();
  }
}
