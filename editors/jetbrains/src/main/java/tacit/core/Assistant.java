package tacit.core;

import com.google.gson.JsonObject;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import javax.swing.JComponent;
import tacit.core.chat.Chat;
import tacit.core.chat.ChatPanel;
import tacit.core.lessons.LessonsPanel;
import tacit.core.lsp.Client;
import tacit.core.lsp.Command;
import tacit.core.lsp.Offer;
import tacit.core.lsp.Server;
import tacit.core.review.Prompt;
import tacit.core.review.Review;
import tacit.core.review.Reviews;
import tacit.core.review.Tasks;
import tacit.core.setup.Installation;
import tacit.core.setup.SettingsPanel;

/** Tacit in one project: its parts, and what each action does with them. */
public final class Assistant implements AutoCloseable {
  private static final String CHAT = "Chat";
  private static final String LESSONS = "Lessons";

  private final Ide ide;
  private final Installation installation;
  private final Notices notices;
  private final Server server;
  private final Reviews reviews;
  private final Chat chat;
  private final Runnable stopListening;
  // The IDE may make an Assistant on any thread, so panels wait until the UI thread wants them.
  private ChatPanel chatPanel;
  private LessonsPanel lessonsPanel;

  public Assistant(Ide ide, Installation installation) {
    this.ide = ide;
    this.installation = installation;
    notices = new Notices(ide, this::perform);
    server = new Server(ide, installation, notices);
    reviews = new Reviews(ide, server, notices);
    server.onUnasked(reviews::notice);
    new Tasks(server, reviews, notices);
    chat = new Chat(ide, server, reviews);
    stopListening = installation.changed.listen(() -> ide.later(server::restart));
    ide.later(server::restart);
  }

  public Server server() {
    return server;
  }

  public Client client() {
    return new Client(ide, server, notices);
  }

  /** The tool window's tabs, by title. */
  public Map<String, JComponent> tabs() {
    var tabs = new LinkedHashMap<String, JComponent>();
    tabs.put(CHAT, chatPanel().component());
    tabs.put(LESSONS, lessonsPanel().component());
    return tabs;
  }

  public SettingsPanel newSettingsPanel() {
    return new SettingsPanel(installation, server, notices);
  }

  public void perform(Action action) {
    reporting(() -> {
      switch (action) {
        case EDIT -> prompt();
        case FIX, DOCUMENT, TYPES, SIMPLIFY, GENERATE, TEST -> {
          String intent = action.name().toLowerCase(Locale.ROOT);
          newPrompt().run(Command.at("tacit.edit", here()).with("intent", intent));
        }
        case EXPLAIN -> tell("/explain", here());
        case SHOW_SUGGESTION, REFINE -> review().open();
        case ACCEPT -> review().accept();
        case REJECT -> review().reject("");
        case CHAT -> showChat();
        case NEW_CHAT -> {
          chat.clear();
          showChat();
        }
        case LESSONS -> ide.showTab(LESSONS, lessonsPanel().focus());
        case SET_UP -> ide.showSettings();
        case RESTART -> server.restart();
      }
    });
  }

  /** One of the server's code actions, chosen with Alt+Enter, or one of its lenses. */
  public void take(String command, JsonObject argument) {
    var offer = new Offer(command, argument);
    reporting(() -> {
      if (offer.isChat()) {
        tell(offer.message(), offer.place(here()));
      } else if (offer.needsInstruction()) {
        prompt();
      } else {
        newPrompt().run(offer.toCommand(here()));
      }
    });
  }

  @Override
  public void close() {
    stopListening.run();
  }

  private void prompt() {
    here(); // With no file, say so before the user has typed an instruction.
    newPrompt().ask(text -> Command.at("tacit.edit", here()).with("instruction", text));
  }

  private Prompt newPrompt() {
    return new Prompt(ide, server, reviews, notices);
  }

  private void tell(String message, Place place) {
    chat.send(message, place);
    showChat();
  }

  private void showChat() {
    ide.showTab(CHAT, chatPanel().focus());
  }

  private Place here() {
    return ide.place()
        .orElseThrow(() -> new Failure("no_file", "Open a file, and put the caret in the code."));
  }

  private Review review() {
    return reviews.current().orElseThrow(() ->
        new Failure("no_suggestion", "No suggestion is waiting. Ask for an edit."));
  }

  private ChatPanel chatPanel() {
    if (chatPanel == null) {
      chatPanel = new ChatPanel(chat, notices);
    }
    return chatPanel;
  }

  private LessonsPanel lessonsPanel() {
    if (lessonsPanel == null) {
      lessonsPanel = new LessonsPanel(ide, server, notices);
    }
    return lessonsPanel;
  }

  private void reporting(Runnable work) {
    try {
      work.run();
    } catch (Failure failure) {
      notices.fail(failure);
    }
  }
}
