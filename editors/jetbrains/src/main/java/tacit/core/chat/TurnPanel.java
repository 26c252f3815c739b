package tacit.core.chat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.Timer;
import tacit.core.Failure;
import tacit.core.Notices;
import tacit.core.ui.Card;
import tacit.core.ui.Column;
import tacit.core.ui.Controls;
import tacit.core.ui.Row;
import tacit.core.ui.Text;

/** A message and its reply, as that is written. */
final class TurnPanel {
  /** A fast model writes more words a second than are worth laying out one by one. */
  private static final int REDRAW_MILLISECONDS = 60;

  private final Chat chat;
  private final Notices notices;
  private final Turn turn;
  private final Column steps = new Column(4);
  private final List<StepPanel> drawnSteps = new ArrayList<>();
  private final Column reply = new Column(8);
  private final Text warnings = Text.quiet("");
  private final Text state = Text.quiet("");
  private final Row remedies = new Row();
  private final Column panel = new Column(8);
  private List<Markdown.Part> drawn = List.of();

  TurnPanel(Chat chat, Notices notices, Turn turn) {
    this.chat = chat;
    this.notices = notices;
    this.turn = turn;
    Text about = Text.quiet(turn.place == null ? "" : turn.place.describe());
    Column message = new Card(Card.BLUE).addAll(Text.plain(turn.message), about);
    panel.addAll(message, steps, reply, warnings, state, remedies);
    var soon = new Timer(REDRAW_MILLISECONDS, event -> update());
    soon.setRepeats(false);
    turn.changed.listen(() -> {
      if (turn.isOver()) {
        soon.stop();
        update();
      } else if (!soon.isRunning()) {
        soon.start();
      }
    });
    update();
  }

  JComponent component() {
    return panel;
  }

  private void update() {
    updateSteps();
    List<Markdown.Part> parts = Markdown.read(turn.reply);
    // Parts that are finished stay, so that the user can select in them and press their buttons.
    int same = 0;
    while (same < Math.min(parts.size(), drawn.size()) && parts.get(same).equals(drawn.get(same))) {
      same++;
    }
    while (reply.getComponentCount() > same) {
      reply.remove(same);
    }
    reply.addAll(parts.stream().skip(same).map(this::draw).toArray(JComponent[]::new));
    drawn = parts;
    warnings.show(String.join("\n", turn.warnings));
    if (turn.failure == null) {
      state.show(turn.isOver() || !turn.reply.isEmpty() ? "" : turn.progress + "…");
    } else {
      state.show(turn.failure);
    }
    remedies.show(turn.failure == null ? Map.of() : notices.remedies(turn.failure));
  }

  private void updateSteps() {
    for (int at = 0; at < turn.steps.size(); at++) {
      Turn.Taken taken = turn.steps.get(at);
      if (at == drawnSteps.size()) {
        drawnSteps.add(new StepPanel());
        steps.addAll(Text.plain(taken.words()), drawnSteps.get(at).component());
      }
      drawnSteps.get(at).show(taken.step(), turn.isOver());
    }
  }

  private JComponent draw(Markdown.Part part) {
    if (part instanceof Markdown.Code code) {
      return draw(code);
    }
    var prose = (Markdown.Prose) part;
    Text text = Text.plain("");
    text.show(prose.text(), prose.emphases());
    return text;
  }

  private JComponent draw(Markdown.Code code) {
    Text outcome = Text.quiet("");
    JButton apply = Controls.button("Apply", () -> {
      outcome.show("Finding its place…");
      chat.apply(code.text()).whenComplete((done, error) -> {
        if (error == null) {
          outcome.show("");
        } else {
          outcome.show(Failure.of(error));
        }
      });
    });
    // Half a function must not be placed in a file.
    apply.setEnabled(code.isComplete());
    var buttons = new Row(apply, Controls.button("Copy", () -> chat.copy(code.text())));
    return new Card(Card.GREY).addAll(Text.code(code.text()), buttons, outcome);
  }
}
