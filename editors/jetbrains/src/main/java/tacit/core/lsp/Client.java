package tacit.core.lsp;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.lsp4j.ApplyWorkspaceEditParams;
import org.eclipse.lsp4j.ApplyWorkspaceEditResponse;
import org.eclipse.lsp4j.MessageActionItem;
import org.eclipse.lsp4j.MessageParams;
import org.eclipse.lsp4j.ShowMessageRequestParams;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Notices;

/**
 * What the server asks of the editor, where LSP4IJ's own answer will not do: it applies an edit to
 * whatever text is there, and draws a message as Markdown, HTML and images included.
 */
public final class Client {
  private final Ide ide;
  private final Server server;
  private final Notices notices;

  public Client(Ide ide, Server server, Notices notices) {
    this.ide = ide;
    this.server = server;
    this.notices = notices;
  }

  public CompletableFuture<ApplyWorkspaceEditResponse> applyEdit(ApplyWorkspaceEditParams params) {
    WorkspaceEdit edit = Json.read(params.getEdit(), WorkspaceEdit.class);
    return CompletableFuture.supplyAsync(() -> apply(edit), ide::later);
  }

  public void showMessage(MessageParams params) {
    ide.later(() -> notices.tell(params.getMessage()));
  }

  public CompletableFuture<MessageActionItem> showMessageRequest(ShowMessageRequestParams params) {
    List<String> answers = Optional.ofNullable(params.getActions()).orElse(List.of()).stream()
        .map(MessageActionItem::getTitle)
        .toList();
    return notices.ask(params.getMessage(), answers)
        .thenApply(answer -> answer == null ? null : new MessageActionItem(answer));
  }

  /** Checked and made in one turn of the UI thread, so that no keystroke can come between. */
  private ApplyWorkspaceEditResponse apply(WorkspaceEdit edit) {
    try {
      var edits = edit.textChanges().stream().map(change -> placed(edit, change)).toList();
      var moves = new ArrayList<Ide.Move>();
      edit.operations("delete").forEach(each -> moves.add(checked(each.uri(), null)));
      edit.operations("rename").forEach(each -> moves.add(checked(each.oldUri(), each.newUri())));
      ide.edit(edits, moves);
      return new ApplyWorkspaceEditResponse(true);
    } catch (Failure failure) {
      var refusal = new ApplyWorkspaceEditResponse(false);
      refusal.setFailureReason(failure.getMessage());
      return refusal;
    }
  }

  private Ide.FileEdit placed(WorkspaceEdit edit, WorkspaceEdit.Change change) {
    WorkspaceEdit.Document document = change.textDocument();
    String uri = document.uri();
    Optional<String> now = ide.text(uri);
    boolean isAsExpected;
    if (edit.creates(uri)) {
      isAsExpected = now.orElse("").isEmpty();
    } else if (document.version() == null) {
      isAsExpected = now.isPresent() && !ide.isUnsaved(uri);
    } else {
      isAsExpected = now.isPresent() && now.equals(server.textSent(document));
    }
    if (!isAsExpected) {
      throw changedJustThen();
    }
    return new Ide.FileEdit(uri, change.replacementsIn(now.orElse("")));
  }

  private Ide.Move checked(String uri, String newUri) {
    if (!server.hasLatest(uri)) {
      throw changedJustThen();
    }
    if (newUri != null && ide.text(newUri).isPresent()) {
      throw new Failure("conflict", "there is already a file where it would go");
    }
    return new Ide.Move(uri, newUri);
  }

  private static Failure changedJustThen() {
    return new Failure("conflict", "the file changed just then, so accept again");
  }
}
