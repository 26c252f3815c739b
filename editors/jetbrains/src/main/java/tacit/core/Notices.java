package tacit.core;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Notifications. An IDE draws them as HTML, and they may quote the model or a repository. */
public final class Notices {
  private final Ide ide;
  private final Consumer<Action> perform;

  public Notices(Ide ide, Consumer<Action> perform) {
    this.ide = ide;
    this.perform = perform;
  }

  public void tell(String text) {
    offer(text, Map.of());
  }

  public void offer(String text, Map<String, Runnable> buttons) {
    ide.show(false, asHtml(text), buttons, () -> {});
  }

  public void fail(Failure failure) {
    if (!failure.is("cancelled")) {
      ide.show(true, asHtml(failure.getMessage()), remedies(failure), () -> {});
    }
  }

  /** The button that fixes it, if there is one. */
  public Map<String, Runnable> remedies(Failure failure) {
    Failure.Remedy remedy = failure.remedy().orElse(null);
    return remedy == null
        ? Map.of()
        : Map.of(remedy.title(), () -> perform.accept(remedy.action()));
  }

  /** Gives the chosen answer, or null if the user closes the question. */
  public CompletableFuture<String> ask(String question, List<String> answers) {
    var chosen = new CompletableFuture<String>();
    var buttons = new LinkedHashMap<String, Runnable>();
    for (String answer : answers) {
      buttons.put(answer.replace('<', '‹'), () -> chosen.complete(answer));
    }
    ide.later(() -> ide.show(false, asHtml(question), buttons, () -> chosen.complete(null)));
    return chosen;
  }

  public static String asHtml(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\n", "<br>");
  }
}
