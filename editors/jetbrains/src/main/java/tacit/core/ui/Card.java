package tacit.core.ui;

import java.awt.Color;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.RenderingHints;

/** A column on a tinted ground. The tints are translucent, so that they suit any theme. */
@SuppressWarnings("serial")
public final class Card extends Column {
  public static final Color GREY = new Color(128, 128, 128, 36);
  public static final Color BLUE = new Color(70, 130, 240, 40);
  public static final Color RED = new Color(240, 80, 80, 40);
  public static final Color GREEN = new Color(60, 180, 90, 44);

  private static final int ROUNDING = 8;

  private final Color tint;

  public Card(Color tint) {
    super(4);
    this.tint = tint;
    padded(6);
  }

  @Override
  protected void paintComponent(Graphics graphics) {
    var canvas = (Graphics2D) graphics.create();
    canvas.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    canvas.setColor(tint);
    canvas.fillRoundRect(0, 0, getWidth(), getHeight(), ROUNDING, ROUNDING);
    canvas.dispose();
  }
}
