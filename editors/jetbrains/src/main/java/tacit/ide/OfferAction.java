package tacit.ide;

import com.google.gson.JsonObject;
import com.intellij.openapi.actionSystem.ActionUpdateThread;
import com.intellij.openapi.actionSystem.AnActionEvent;
import com.redhat.devtools.lsp4ij.commands.LSPCommand;
import com.redhat.devtools.lsp4ij.commands.LSPCommandAction;

/** Where LSP4IJ brings one of the server's code actions: see {@link tacit.core.lsp.Offer}. */
public final class OfferAction extends LSPCommandAction {
  @Override
  protected void commandPerformed(LSPCommand command, AnActionEvent event) {
    TacitProject project = TacitProject.of(event.getProject());
    String name = command.getArgumentAt(0, String.class);
    JsonObject argument = command.getArgumentAt(1, JsonObject.class);
    // LSP4IJ calls this inside a write action, where no popup may open.
    project.later(() -> project.assistant.take(name, argument));
  }

  @Override
  public ActionUpdateThread getActionUpdateThread() {
    return ActionUpdateThread.BGT;
  }
}
