package tacit.core.chat;

import java.awt.BorderLayout;
import java.util.List;
import javax.swing.BoundedRangeModel;
import javax.swing.JButton;
import javax.swing.JCheckBox;
import javax.swing.JComponent;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTextArea;
import tacit.core.Notices;
import tacit.core.ui.Column;
import tacit.core.ui.Controls;
import tacit.core.ui.Row;
import tacit.core.ui.Text;

/** The Chat tab: the turns so far, and below them the box for the next. */
public final class ChatPanel {
  private static final String WELCOME = """
      Ask about the code at the caret, or for a change to it.

      /explain, /fix, /edit, /doc and /test act on that code. /commit describes what is staged, \
      and /remember keeps a note.

      /agent takes on a task in many files, and /task does that in the background.

      @file attaches the current file, @src/app.py another, and @diff your uncommitted changes.""";

  private final Chat chat;
  private final Notices notices;
  private final Column transcript = new Column(14).padded(8);
  private final JTextArea box = Controls.area("Message", "Ask Tacit", this::send);
  private final JCheckBox withCode = new JCheckBox("With the code at the caret", true);
  private final JButton send = Controls.button("Send", this::send);
  private final JButton stop;
  private final JButton retry;
  private final JButton rollBack;
  private final JPanel panel = new JPanel(new BorderLayout());
  private List<Turn> drawn = List.of();
  private boolean isAtTheEnd = true;
  private int lastPosition;

  public ChatPanel(Chat chat, Notices notices) {
    this.chat = chat;
    this.notices = notices;
    stop = Controls.button("Stop", chat::stop);
    retry = Controls.button("Retry", chat::retry);
    rollBack = Controls.button("Roll Back", () -> chat.send("/rollback", false));
    JButton newChat = Controls.button("New Chat", chat::clear);
    var buttons = new Row(send, stop, retry, rollBack, newChat, withCode);
    JScrollPane scrolling = transcript.scrolling();
    BoundedRangeModel scroll = scrolling.getVerticalScrollBar().getModel();
    scroll.addChangeListener(event -> follow(scroll));
    panel.add(scrolling);
    panel.add(new Column(6).padded(8).addAll(new JScrollPane(box), buttons), BorderLayout.PAGE_END);
    chat.changed.listen(this::update);
    update();
  }

  public JComponent component() {
    return panel;
  }

  public JComponent focus() {
    return box;
  }

  private void send() {
    String message = box.getText().strip();
    if (!message.isEmpty() && !chat.isBusy()) {
      box.setText("");
      chat.send(message, withCode.isSelected());
    }
  }

  private void update() {
    List<Turn> turns = chat.turns();
    int kept = (int) drawn.stream().takeWhile(turns::contains).count();
    while (transcript.getComponentCount() > kept) {
      transcript.remove(kept);
    }
    for (Turn turn : turns.subList(kept, turns.size())) {
      transcript.addAll(new TurnPanel(chat, notices, turn).component());
      isAtTheEnd = true;
    }
    if (turns.isEmpty()) {
      transcript.addAll(Text.quiet(WELCOME));
    }
    drawn = turns;
    send.setVisible(!chat.isBusy());
    stop.setVisible(chat.isBusy());
    Turn last = chat.isBusy() || turns.isEmpty() ? null : turns.get(turns.size() - 1);
    retry.setVisible(last != null && last.canBeRetried());
    rollBack.setVisible(last != null && last.canBeRolledBack());
  }

  /** Keeps the end of a growing reply in view, unless the user has scrolled up to read. */
  private void follow(BoundedRangeModel scroll) {
    int end = scroll.getMaximum() - scroll.getExtent();
    if (scroll.getValue() != lastPosition) {
      lastPosition = scroll.getValue();
      isAtTheEnd = lastPosition >= end;
    } else if (isAtTheEnd) {
      scroll.setValue(end);
    }
  }
}
