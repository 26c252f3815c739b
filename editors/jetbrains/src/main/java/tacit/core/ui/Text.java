package tacit.core.ui;

import java.awt.Color;
import java.awt.Font;
import java.util.List;
import javax.swing.BorderFactory;
import javax.swing.JTextPane;
import javax.swing.UIManager;
import javax.swing.text.AbstractDocument;
import javax.swing.text.DefaultCaret;
import javax.swing.text.LabelView;
import javax.swing.text.SimpleAttributeSet;
import javax.swing.text.StyleConstants;
import javax.swing.text.StyledEditorKit;
import javax.swing.text.View;
import javax.swing.text.ViewFactory;
import tacit.core.Failure;

/**
 * Wrapped text that can be selected, and takes no room while empty. All words that are not our own
 * are shown in one of these: a JLabel would draw them as HTML, and fetch the images that they name.
 */
@SuppressWarnings("serial")
public final class Text extends JTextPane implements Wrapping {
  /** A stretch of the text, by offsets, that is bold or else code. */
  public record Emphasis(int start, int length, boolean isCode) {}

  private enum Style { PLAIN, QUIET, HEADING, CODE }

  private final Style style;
  private boolean isFailure;

  private Text(Style style, String text) {
    this.style = style;
    setEditorKit(new BreakingKit());
    setEditable(false);
    updateUI();
    show(text);
  }

  public static Text plain(String text) {
    return new Text(Style.PLAIN, text);
  }

  public static Text quiet(String text) {
    return new Text(Style.QUIET, text);
  }

  public static Text heading(String text) {
    return new Text(Style.HEADING, text);
  }

  public static Text code(String text) {
    return new Text(Style.CODE, text);
  }

  public void show(String text) {
    show(text, false);
  }

  public void show(Failure failure) {
    show(failure.getMessage(), !failure.is("cancelled"));
  }

  public void show(String text, List<Emphasis> emphases) {
    show(text);
    getStyledDocument().setCharacterAttributes(0, text.length(), SimpleAttributeSet.EMPTY, true);
    for (Emphasis each : emphases) {
      var attributes = new SimpleAttributeSet();
      if (each.isCode()) {
        StyleConstants.setFontFamily(attributes, Font.MONOSPACED);
        StyleConstants.setBackground(attributes, Card.GREY);
      } else {
        StyleConstants.setBold(attributes, true);
      }
      getStyledDocument().setCharacterAttributes(each.start(), each.length(), attributes, false);
    }
  }

  @Override
  public int heightFor(int width) {
    if (getDocument().getLength() == 0) {
      return 0;
    }
    // The height that a text component prefers is the one for the width that it has.
    setSize(width, Math.max(1, getHeight()));
    return getPreferredSize().height;
  }

  /** Called again whenever the IDE's theme changes. */
  @Override
  public void updateUI() {
    super.updateUI();
    if (style == null) {
      return; // JTextPane's constructor is still running.
    }
    Font font = UIManager.getFont("Label.font");
    String family = style == Style.CODE ? Font.MONOSPACED : font.getFamily();
    setFont(new Font(family, style == Style.HEADING ? Font.BOLD : Font.PLAIN, font.getSize()));
    setForeground(colour());
    setOpaque(false);
    setBorder(BorderFactory.createEmptyBorder());
    // Otherwise each new word scrolls the panel to this text.
    if (getCaret() instanceof DefaultCaret caret) {
      caret.setUpdatePolicy(DefaultCaret.NEVER_UPDATE);
    }
  }

  private void show(String text, boolean asFailure) {
    isFailure = asFailure;
    setForeground(colour());
    // The caret's style would otherwise spread over the new text.
    getInputAttributes().removeAttributes(getInputAttributes());
    setText(text);
    setFocusable(!text.isEmpty() && style != Style.QUIET && style != Style.HEADING);
    revalidate();
  }

  private Color colour() {
    Color ink = UIManager.getColor("Label.foreground");
    if (isFailure) {
      boolean isDarkTheme = ink.getGreen() > 128;
      return isDarkTheme ? new Color(255, 130, 130) : new Color(190, 30, 40);
    }
    return new Color(ink.getRed(), ink.getGreen(), ink.getBlue(), style == Style.QUIET ? 170 : 255);
  }

  /** Breaks inside a word that is wider than the panel, such as a path. */
  private static final class BreakingKit extends StyledEditorKit {
    @Override
    public ViewFactory getViewFactory() {
      ViewFactory usual = super.getViewFactory();
      return element -> !AbstractDocument.ContentElementName.equals(element.getName())
          ? usual.create(element)
          : new LabelView(element) {
            @Override
            public float getMinimumSpan(int axis) {
              return axis == View.X_AXIS ? 0 : super.getMinimumSpan(axis);
            }
          };
    }
  }
}
