package tacit.core.lsp;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.logging.Logger;
import org.eclipse.lsp4j.jsonrpc.MessageConsumer;
import org.eclipse.lsp4j.jsonrpc.messages.Message;
import org.eclipse.lsp4j.jsonrpc.messages.NotificationMessage;
import org.eclipse.lsp4j.jsonrpc.messages.ResponseMessage;

/**
 * The messages that go one way, kept in order.
 *
 * <p>LSP4IJ hands each message to a pool of threads, where a command can overtake the typing that
 * it refers to, and a streamed reply can arrive shuffled. This takes the place of that.
 */
final class Traffic implements MessageConsumer {
  private static final Set<String> ABOUT_TEXT =
      Set.of("textDocument/didOpen", "textDocument/didChange", "textDocument/didClose");

  private final Executor line =
      new ThreadPoolExecutor(0, 1, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), work -> {
        var thread = new Thread(work, "Tacit's messages");
        thread.setDaemon(true);
        return thread;
      });
  private final MessageConsumer receiver;
  private final KnownTexts texts;
  private final BiPredicate<String, Object> keeps;

  /** {@code keeps} sees each notification's method and params, and may keep it from going on. */
  Traffic(MessageConsumer receiver, KnownTexts texts, BiPredicate<String, Object> keeps) {
    this.receiver = receiver;
    this.texts = texts;
    this.keeps = keeps;
  }

  @Override
  public void consume(Message message) {
    Runnable send = () -> line.execute(() -> pass(message));
    if (message instanceof NotificationMessage note && ABOUT_TEXT.contains(note.getMethod())) {
      texts.follow(note.getMethod(), note.getParams(), send);
    } else {
      send.run();
    }
  }

  private void pass(Message message) {
    if (message instanceof ResponseMessage response) {
      Offer.redirectAll(response.getResult());
      // Whoever waited for it runs on the thread that brings it, and must not hold up the line.
      CompletableFuture.runAsync(() -> deliver(response));
    } else if (!(message instanceof NotificationMessage note
        && keeps.test(note.getMethod(), note.getParams()))) {
      deliver(message);
    }
  }

  private void deliver(Message message) {
    try {
      receiver.consume(message);
    } catch (RuntimeException error) {
      // Its own words may quote the message, and with it the user's code.
      Logger.getLogger("tacit").warning("A message was lost: " + error.getClass().getName());
    }
  }
}
