package tacit.core.review;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.swing.JButton;
import javax.swing.JTextField;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Notices;
import tacit.core.lsp.Command;
import tacit.core.lsp.Server;
import tacit.core.lsp.Suggestion;
import tacit.core.lsp.Watcher;
import tacit.core.ui.Column;
import tacit.core.ui.Controls;
import tacit.core.ui.Row;
import tacit.core.ui.Text;

/** The popup at the caret: it takes an instruction, and shows the model at work until closed. */
public final class Prompt {
  private final Ide ide;
  private final Server server;
  private final Reviews reviews;
  private final Notices notices;

  private final JTextField instruction = Controls.field("Instruction", "What should change here?");
  private final Text state = Text.plain("");
  private final Row remedies = new Row();
  private final JButton close = Controls.button("Close", () -> this.popup.close());
  private final Column panel = new Column(6).padded(8);
  private Ide.Popup popup;
  private CompletableFuture<Suggestion> running = CompletableFuture.completedFuture(null);
  private long linesWritten;

  public Prompt(Ide ide, Server server, Reviews reviews, Notices notices) {
    this.ide = ide;
    this.server = server;
    this.reviews = reviews;
    this.notices = notices;
  }

  /** The command is made at Enter, so that it is about the file as it is then. */
  public void ask(Function<String, Command> command) {
    instruction.addActionListener(event -> {
      String text = instruction.getText().strip();
      if (!text.isEmpty() && running.isDone()) {
        send(() -> command.apply(text));
      }
    });
    panel.addAll(instruction, state, remedies, Text.quiet("Enter asks. Escape stops and closes."));
    popup = ide.showPopup(panel, instruction, () -> running.cancel(true));
  }

  /** For an action that has its own instruction. */
  public void run(Command command) {
    panel.addAll(state, remedies, new Row(close));
    popup = ide.showPopup(panel, close, () -> running.cancel(true));
    send(() -> command);
  }

  private void send(Supplier<Command> command) {
    linesWritten = 0;
    try {
      var watcher = new Watcher(this::count, this::report);
      running = server.send(command.get(), Suggestion.class, watcher);
    } catch (Failure failure) {
      running = CompletableFuture.failedFuture(failure);
    }
    setBusy(true, Map.of());
    report("Asking the model");
    running.whenComplete((suggestion, error) -> {
      if (error == null) {
        boolean isAwaited = popup.hasFocus();
        popup.close();
        reviews.add(suggestion, isAwaited);
      } else if (!running.isCancelled()) {
        fail(Failure.of(error));
      }
    });
  }

  private void count(String text) {
    linesWritten += text.chars().filter(each -> each == '\n').count();
    // The first line is the fence around the code.
    report("Writing line " + Math.max(1, linesWritten));
  }

  private void report(String progress) {
    state.show(progress + "…");
    popup.fitContent();
  }

  /** The instruction stays, to be reworded or sent again. */
  private void fail(Failure failure) {
    state.show(failure);
    setBusy(false, notices.remedies(failure));
    popup.fitContent();
  }

  private void setBusy(boolean isBusy, Map<String, Runnable> buttons) {
    instruction.setEditable(!isBusy);
    close.setText(isBusy ? "Stop" : "Close");
    remedies.show(buttons);
  }
}
