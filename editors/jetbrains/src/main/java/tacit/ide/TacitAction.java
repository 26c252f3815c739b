package tacit.ide;

import com.intellij.openapi.actionSystem.ActionManager;
import com.intellij.openapi.actionSystem.ActionUpdateThread;
import com.intellij.openapi.actionSystem.AnActionEvent;
import com.intellij.openapi.project.DumbAwareAction;
import tacit.core.Action;

/** Any of the {@link Action}s. Its id in plugin.xml says which. */
public final class TacitAction extends DumbAwareAction {
  @Override
  public void actionPerformed(AnActionEvent event) {
    String name = ActionManager.getInstance().getId(this).substring("Tacit.".length());
    TacitProject.of(event.getProject()).assistant.perform(Action.valueOf(name));
  }

  @Override
  public void update(AnActionEvent event) {
    event.getPresentation().setEnabled(event.getProject() != null);
  }

  @Override
  public ActionUpdateThread getActionUpdateThread() {
    return ActionUpdateThread.BGT;
  }
}
