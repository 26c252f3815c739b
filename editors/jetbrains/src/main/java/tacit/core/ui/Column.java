package tacit.core.ui;

import java.awt.Component;
import java.awt.Dimension;
import java.awt.Insets;
import java.awt.Rectangle;
import javax.swing.BorderFactory;
import javax.swing.Box;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JViewport;
import javax.swing.ScrollPaneConstants;
import javax.swing.Scrollable;
import javax.swing.SwingUtilities;

/**
 * Parts one below the other, each as wide as the column and as high as it then needs to be. Swing's
 * layouts ask for a height without giving a width, and so cut off wrapped text.
 */
@SuppressWarnings({"serial", "this-escape"})
public class Column extends JPanel implements Scrollable, Wrapping {
  private static final int USUAL_WIDTH = 480;
  private static final int SCROLL_STEP = 16;

  private final int spacing;
  private int lastWidth;

  public Column(int spacing) {
    super(null);
    this.spacing = spacing;
    setOpaque(false);
  }

  public static Component gap() {
    return Box.createVerticalStrut(6);
  }

  public final Column addAll(Component... parts) {
    for (Component part : parts) {
      add(part);
    }
    revalidate();
    repaint();
    return this;
  }

  public final Column padded(int padding) {
    setBorder(BorderFactory.createEmptyBorder(padding, padding, padding, padding));
    return this;
  }

  public final JScrollPane scrolling() {
    var pane = new JScrollPane(this);
    pane.setHorizontalScrollBarPolicy(ScrollPaneConstants.HORIZONTAL_SCROLLBAR_NEVER);
    pane.setBorder(BorderFactory.createEmptyBorder());
    pane.setOpaque(false);
    pane.getViewport().setOpaque(false);
    return pane;
  }

  @Override
  public int heightFor(int width) {
    return arrange(width, false);
  }

  @Override
  public void doLayout() {
    arrange(getWidth(), true);
    if (getWidth() != lastWidth && !(getParent() instanceof Column)) {
      // The parent chose a height, and whether to have a scroll bar, for the width before.
      SwingUtilities.invokeLater(this::revalidate);
    }
    lastWidth = getWidth();
  }

  @Override
  public Dimension getPreferredSize() {
    int width = getParent() instanceof JViewport viewport ? viewport.getWidth() : getWidth();
    return new Dimension(USUAL_WIDTH, heightFor(width > 0 ? width : USUAL_WIDTH));
  }

  @Override
  public Dimension getMinimumSize() {
    return new Dimension(0, getPreferredSize().height);
  }

  @Override
  public Dimension getPreferredScrollableViewportSize() {
    return getPreferredSize();
  }

  @Override
  public int getScrollableUnitIncrement(Rectangle visible, int orientation, int direction) {
    return SCROLL_STEP;
  }

  @Override
  public int getScrollableBlockIncrement(Rectangle visible, int orientation, int direction) {
    return visible.height - SCROLL_STEP;
  }

  @Override
  public boolean getScrollableTracksViewportWidth() {
    return true;
  }

  @Override
  public boolean getScrollableTracksViewportHeight() {
    return false;
  }

  private int arrange(int width, boolean isMoving) {
    Insets insets = getInsets();
    int inner = Math.max(1, width - insets.left - insets.right);
    int bottom = insets.top;
    for (Component part : getComponents()) {
      int height = part.isVisible() ? heightOf(part, inner) : 0;
      int top = bottom + (height > 0 && bottom > insets.top ? spacing : 0);
      if (isMoving) {
        part.setBounds(insets.left, top, inner, height);
      }
      bottom = top + height;
    }
    return bottom + insets.bottom;
  }

  private static int heightOf(Component part, int width) {
    return part instanceof Wrapping wrapping
        ? wrapping.heightFor(width)
        : part.getPreferredSize().height;
  }
}
