package tacit.core.lsp;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.lsp4j.ExecuteCommandParams;
import org.eclipse.lsp4j.jsonrpc.MessageConsumer;
import org.eclipse.lsp4j.jsonrpc.messages.Either;
import org.eclipse.lsp4j.services.LanguageServer;
import tacit.core.Failure;

/** One run of {@code tacit lsp}. The IDE's LSP client speaks to it, and our commands join in. */
public final class Connection {
  private static final List<String> READ_ONLY = List.of("tacit.status", "tacit.tasks");

  private record Report(String message, Integer percentage) {}

  /** The params of {@code tacit/delta}, or of {@code $/progress}. */
  private record News(String token, String text, Report value) {}

  private record Running(String name, Watcher watcher, CompletableFuture<?> answer) {}

  final KnownTexts texts = new KnownTexts();
  final CompletableFuture<Void> initialized = new CompletableFuture<>();

  private final Process process;
  private final Runnable onLessonsChanged;
  private final Runnable onTasksChanged;
  private final Consumer<Suggestion> onUnasked;
  private final Map<String, Running> running = new ConcurrentHashMap<>();
  private volatile LanguageServer remote;
  private volatile boolean isMeantToStop;

  Connection(
      Process process,
      Runnable onLessonsChanged,
      Runnable onTasksChanged,
      Consumer<Suggestion> onUnasked) {
    this.process = process;
    this.onLessonsChanged = onLessonsChanged;
    this.onTasksChanged = onTasksChanged;
    this.onUnasked = onUnasked;
    // LSP4J would wait for their answers for ever.
    onExit(() -> running.values().forEach(each -> each.answer().completeExceptionally(stopped())));
  }

  static Failure stopped() {
    return new Failure("stopped", "Tacit's language server has stopped. The IDE's log says why.");
  }

  public InputStream input() {
    return process.getInputStream();
  }

  public OutputStream output() {
    return process.getOutputStream();
  }

  /** For LSP4J's {@code wrapMessages}, which calls it once for each direction. */
  public MessageConsumer inOrder(MessageConsumer receiver) {
    return new Traffic(receiver, texts, this::keeps);
  }

  public void speakThrough(LanguageServer proxy) {
    remote = proxy;
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public void onCrash(Runnable listener) {
    onExit(() -> {
      if (!isMeantToStop) {
        listener.run();
      }
    });
  }

  /** It gets a moment to act on the client's {@code shutdown}, and record what is pending. */
  public void stop() {
    isMeantToStop = true;
    CompletableFuture.delayedExecutor(3, TimeUnit.SECONDS).execute(process::destroy);
  }

  void onExit(Runnable listener) {
    process.onExit().thenRun(listener);
  }

  /** Cancelling the result sends {@code $/cancelRequest}. */
  CompletableFuture<Object> execute(Command command, Watcher watcher) {
    String token = UUID.randomUUID().toString();
    var params =
        new ExecuteCommandParams(command.name(), List.of(command.with("token", token).argument()));
    params.setWorkDoneToken(Either.forLeft(token));
    // Under the lock, so that no news of it is taken for a stranger's.
    synchronized (running) {
      CompletableFuture<Object> answer = remote.getWorkspaceService().executeCommand(params);
      running.put(token, new Running(command.name(), watcher, answer));
      answer.whenComplete((result, error) -> running.remove(token));
      if (!isAlive()) {
        answer.completeExceptionally(stopped());
      }
      return answer;
    }
  }

  /** True for a notification that is ours alone, and must not go on to LSP4IJ. */
  private boolean keeps(String method, Object params) {
    switch (method) {
      case "initialized" -> initialized.complete(null);
      case "exit" -> isMeantToStop = true;
      case "tacit/lessonsChanged" -> onLessonsChanged.run();
      case "tacit/tasksChanged" -> onTasksChanged.run();
      case "tacit/step" -> {
        Running command = commandOf(Json.read(params, News.class));
        if (command != null) {
          command.watcher().onStep().accept(Json.read(params, Step.class));
        }
      }
      case "tacit/suggestion" -> notice(Json.read(params, Suggestion.class));
      case "tacit/delta", "$/progress" -> {
        return tell(Json.read(params, News.class)) || method.startsWith("tacit/");
      }
      default -> {}
    }
    return method.startsWith("tacit/");
  }

  /**
   * Passes on a suggestion that is over, or that will not come by another way. One that we asked for
   * comes again as its command's answer, and one file of several comes again with the others.
   */
  private void notice(Suggestion suggestion) {
    boolean mayBeOurs;
    synchronized (running) {
      mayBeOurs = running.values().stream().anyMatch(each -> !READ_ONLY.contains(each.name()));
    }
    boolean isOneOfMany = suggestion.name() != null;
    if (!suggestion.isPending() || !(mayBeOurs || isOneOfMany)) {
      onUnasked.accept(suggestion);
    }
  }

  private Running commandOf(News news) {
    synchronized (running) {
      return news.token() == null ? null : running.get(news.token());
    }
  }

  private boolean tell(News news) {
    Running command = commandOf(news);
    if (command == null) {
      return false;
    }
    Report report = news.value();
    if (news.text() != null) {
      command.watcher().onText().accept(news.text());
    } else if (report != null && report.message() != null) {
      String share = report.percentage() == null ? "" : " " + report.percentage() + "%";
      command.watcher().onProgress().accept(report.message() + share);
    }
    return true;
  }
}
