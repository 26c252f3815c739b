package tacit.ide;

import com.intellij.openapi.project.Project;
import com.intellij.openapi.wm.StatusBar;
import com.intellij.openapi.wm.StatusBarWidget;
import com.intellij.openapi.wm.StatusBarWidgetFactory;
import com.intellij.util.Consumer;
import java.awt.Component;
import java.awt.event.MouseEvent;
import tacit.core.Assistant;
import tacit.core.StatusLine;

public final class StatusWidgetFactory implements StatusBarWidgetFactory {
  private static final String ID = "Tacit";

  @Override
  public String getId() {
    return ID;
  }

  @Override
  public String getDisplayName() {
    return "Tacit";
  }

  @Override
  public boolean isAvailable(Project project) {
    return true;
  }

  @Override
  public StatusBarWidget createWidget(Project project) {
    return new Widget(TacitProject.of(project).assistant);
  }

  private static final class Widget implements StatusBarWidget, StatusBarWidget.TextPresentation {
    private final Assistant assistant;
    private Runnable stopListening = () -> {};

    Widget(Assistant assistant) {
      this.assistant = assistant;
    }

    @Override
    public String ID() {
      return ID;
    }

    @Override
    public WidgetPresentation getPresentation() {
      return this;
    }

    @Override
    public void install(StatusBar bar) {
      stopListening = assistant.server().changed.listen(() -> bar.updateWidget(ID));
    }

    @Override
    public String getText() {
      return StatusLine.of(assistant.server()).text();
    }

    @Override
    public String getTooltipText() {
      return StatusLine.of(assistant.server()).tooltipHtml();
    }

    @Override
    public float getAlignment() {
      return Component.CENTER_ALIGNMENT;
    }

    @Override
    public Consumer<MouseEvent> getClickConsumer() {
      return click -> assistant.perform(StatusLine.of(assistant.server()).onClick());
    }

    @Override
    public void dispose() {
      stopListening.run();
    }
  }
}
