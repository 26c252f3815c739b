package tacit.core.lessons;

import java.awt.BorderLayout;
import java.awt.event.HierarchyEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.swing.JComponent;
import javax.swing.JPanel;
import javax.swing.JTextField;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Notices;
import tacit.core.Place;
import tacit.core.lsp.Command;
import tacit.core.lsp.Server;
import tacit.core.ui.Column;
import tacit.core.ui.Controls;
import tacit.core.ui.Row;
import tacit.core.ui.Text;

/** The Lessons tab: what Tacit has learned in this repository, and the evidence for it. */
public final class LessonsPanel {
  private static final String NONE =
      "No lessons yet. Correct the same thing in two suggestions, and it becomes one.";
  private static final String SHARED =
      "The lesson is now in .tacit/lessons.toml. Commit that file to share it.";

  private record Listing(List<Lesson> lessons) {}

  private final Ide ide;
  private final Server server;
  private final Notices notices;
  private final JTextField note = Controls.field("Note", "We use pytest, never unittest.");
  private final Text state = Text.plain("");
  private final Row remedies = new Row();
  private final Column list = new Column(8).padded(8);
  private final JPanel panel = new JPanel(new BorderLayout());
  private Map<Lesson, JComponent> cards = Map.of();
  /** The repository on show, which is the one that a card's buttons act on. */
  private String uri;
  private int asked;

  public LessonsPanel(Ide ide, Server server, Notices notices) {
    this.ide = ide;
    this.server = server;
    this.notices = notices;
    note.addActionListener(event -> addNote());
    var buttons = new Row(
        Controls.button("Add Note", this::addNote), Controls.button("Refresh", this::refresh));
    panel.add(list.scrolling());
    Column below = new Column(6).padded(8).addAll(state, remedies, note, buttons);
    panel.add(below, BorderLayout.PAGE_END);
    server.learned.listen(this::refresh);
    // `tacit lessons` may have run in a terminal meanwhile.
    panel.addHierarchyListener(event -> {
      if ((event.getChangeFlags() & HierarchyEvent.SHOWING_CHANGED) != 0) {
        ide.later(this::refresh);
      }
    });
  }

  public JComponent component() {
    return panel;
  }

  public JComponent focus() {
    return note;
  }

  private void refresh() {
    if (panel.isShowing()) {
      ask(here(), "list", Command.named("tacit.lessons"));
    }
  }

  private void addNote() {
    String text = note.getText().strip();
    ask(here(), "add", Command.named("tacit.lessons").with("text", text))
        .thenRun(() -> note.setText(""));
  }

  private void act(Lesson lesson, String action) {
    var done = ask(uri, action, Command.named("tacit.lessons").with("id", lesson.id()));
    if (action.equals("share")) {
      done.thenRun(() -> notices.tell(SHARED));
    }
  }

  private String here() {
    return ide.place().map(Place::uri).filter(each -> each.startsWith("file:"))
        .orElseGet(ide::projectUri);
  }

  private CompletableFuture<Listing> ask(String where, String action, Command command) {
    int number = ++asked;
    return server.send(command.with("uri", where).with("action", action), Listing.class)
        .whenComplete((listing, error) -> {
          if (error != null) {
            state.show(Failure.of(error));
            remedies.show(notices.remedies(Failure.of(error)));
          } else if (number == asked) {
            uri = where;
            show(listing.lessons());
          }
        });
  }

  private void show(List<Lesson> lessons) {
    state.show("");
    remedies.show(Map.of());
    // A card that has not changed stays as the user left it, with its evidence open or not.
    var kept = new HashMap<Lesson, JComponent>();
    list.removeAll();
    for (Lesson lesson : lessons) {
      JComponent card = cards.containsKey(lesson)
          ? cards.get(lesson)
          : new LessonCard(lesson, action -> act(lesson, action)).component();
      kept.put(lesson, card);
      list.addAll(card);
    }
    if (lessons.isEmpty()) {
      list.addAll(Text.quiet(NONE));
    }
    cards = kept;
  }
}
