package tacit.ide;

import com.intellij.openapi.project.DumbAware;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.wm.ToolWindow;
import com.intellij.openapi.wm.ToolWindowFactory;
import com.intellij.ui.content.ContentFactory;

public final class TacitToolWindow implements ToolWindowFactory, DumbAware {
  @Override
  public void createToolWindowContent(Project project, ToolWindow window) {
    TacitProject.of(project).assistant.tabs().forEach((title, panel) ->
        window.getContentManager()
            .addContent(ContentFactory.getInstance().createContent(panel, title, false)));
  }
}
