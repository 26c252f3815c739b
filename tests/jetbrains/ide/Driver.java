import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import javax.swing.SwingUtilities;
import org.eclipse.lsp4j.Command;
import org.eclipse.lsp4j.ExecuteCommandParams;
import tacit.core.Action;
import tacit.core.Place;
import tacit.core.StatusLine;
import tacit.core.lsp.Offer;
import tacit.core.setup.Installation;
import tacit.core.setup.Preferences;

/** The user's hands. Each line of stdin is a JSON list of strings: a verb, and what it needs. */
final class Driver implements Preferences.Store {
  private static final Gson GSON = new Gson();

  /** Runs between the server's sending an edit and the plugin's seeing it. */
  static volatile Runnable beforeEdit = () -> {};

  private volatile Preferences preferences;
  private FakeIde ide;

  public static void main(String[] arguments) throws Exception {
    var driver = new Driver();
    driver.preferences = new Preferences(arguments[2], false);
    var installation = new Installation(Path.of(arguments[1]), driver, System::getenv);
    onUiThread(() -> driver.ide = new FakeIde(Path.of(arguments[0]), installation));
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var output = new PrintStream(System.out, true, UTF_8);
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = GSON.fromJson(line, String[].class);
      Object result = onUiThread(() -> driver.obey(words[0], Arrays.copyOfRange(words, 1, words.length)));
      output.println(GSON.toJson(result instanceof CompletableFuture<?> later ? later.get() : result));
    }
    System.exit(0);
  }

  @Override
  public Preferences load() {
    return preferences;
  }

  @Override
  public void save(Preferences chosen) {
    preferences = chosen;
  }

  private static Object onUiThread(Callable<Object> work) throws Exception {
    var task = new FutureTask<>(work);
    SwingUtilities.invokeLater(task);
    return task.get();
  }

  private Object obey(String verb, String[] with) throws Exception {
    Windows windows = ide.windows;
    switch (verb) {
      case "open" -> ide.open(with[0]);
      case "select" -> select(with[0]);
      case "replace" -> replace(with[0], with[1]);
      case "replace_as_edit_comes" -> beforeEdit = () -> {
        beforeEdit = () -> {};
        ide.later(() -> replace(with[0], with[1]));
      };
      case "undo" -> replace(ide.current.text, ide.current.undoSteps.pop());
      case "close_file" -> ide.closeFile();
      case "save" -> ide.save();
      case "hold_changes_back" -> {
        ide.holdsChangesBack = Boolean.parseBoolean(with[0]);
        ide.flush();
      }
      case "inspect" -> {
        OpenFile file = ide.current;
        file.problems = List.of(new Place.Problem(file.start, file.end, with[0], with[1]));
      }
      case "perform" -> ide.assistant.perform(Action.valueOf(with[0]));
      case "choose" -> {
        OpenFile file = ide.current;
        return ide.lsp.offers(file.uri, file.range(file.start, file.end))
            .thenAcceptAsync(offers -> choose(offers, with[0]), ide::later);
      }
      case "click_lens" -> {
        return ide.lsp.lenses(ide.current.uri)
            .thenAcceptAsync(lenses -> choose(lenses, with[0]), ide::later);
      }
      case "click" -> windows.click(with[0], with[1]);
      case "fill" -> windows.field(with[0], with[1]).setText(with[2]);
      case "press_enter" -> windows.pressEnter(with[0], with[1]);
      case "close" -> windows.close(with[0]);
      case "leave_popup" -> ide.isInPopup = false;
      case "answer" -> {
        FakeIde.Notice notice = ide.notices.stream()
            .filter(each -> each.buttons().containsKey(with[0])).findFirst().orElseThrow();
        ide.notices.remove(notice);
        notice.buttons().get(with[0]).run();
        notice.onClose().run();
      }
      case "click_status" -> ide.assistant.perform(StatusLine.of(ide.assistant.server()).onClick());
      case "apply_settings" -> ide.settings.apply();
      case "use_theme" -> windows.useTheme(with[0].equals("dark"));
      case "resize" -> windows.resize(with[0], Integer.parseInt(with[1]), Integer.parseInt(with[2]));
      case "draw" -> windows.draw(with[0], with[1]);
      default -> {
        return look(verb, with);
      }
    }
    return null;
  }

  private Object look(String what, String[] with) {
    return switch (what) {
      case "text" -> ide.current.text;
      case "uri" -> ide.current.uri;
      case "read" -> ide.windows.read(with[0]);
      case "field" -> ide.windows.field(with[0], with[1]).getText();
      case "draws_html" -> ide.windows.drawsHtml(with[0]);
      case "cut_off" -> ide.windows.cutOff(with[0]);
      case "has_lens" -> ide.lsp.lenses(ide.current.uri)
          .thenApply(lenses -> lenses.stream().anyMatch(each -> each.getTitle().contains(with[0])));
      case "is_scrolled_to_the_end" -> ide.windows.isScrolledToTheEnd(with[0]);
      case "windows" -> ide.windows.names();
      case "notices" -> ide.notices.stream().map(FakeIde.Notice::html).toList();
      case "status" -> StatusLine.of(ide.assistant.server()).text();
      case "clipboard" -> ide.clipboard;
      case "preferences" -> Map.of("path", preferences.path(), "paused", preferences.isLearningPaused());
      default -> throw new IllegalArgumentException(what);
    };
  }

  private void select(String text) {
    ide.current.start = ide.current.text.indexOf(text);
    ide.current.end = ide.current.start + text.length();
  }

  private void replace(String old, String text) {
    select(old);
    ide.current.replace(ide.current.start, ide.current.end, text);
    ide.flush();
  }

  /** As LSP4IJ and the plugin's OfferAction do between them. */
  private void choose(List<Command> offers, String title) {
    Command offer = offers.stream().filter(each -> each.getTitle().contains(title)).findFirst().orElseThrow();
    if (!offer.getCommand().equals(Offer.ACTION)) {
      ide.lsp.server.getWorkspaceService()
          .executeCommand(new ExecuteCommandParams(offer.getCommand(), offer.getArguments()));
      return;
    }
    List<Object> arguments = offer.getArguments();
    String name = GSON.toJsonTree(arguments.get(0)).getAsString();
    ide.assistant.take(name, (JsonObject) arguments.get(1));
  }
}
