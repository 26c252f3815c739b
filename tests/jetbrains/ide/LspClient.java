import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.lsp4j.*;
import org.eclipse.lsp4j.jsonrpc.Launcher;
import org.eclipse.lsp4j.services.LanguageClient;
import org.eclipse.lsp4j.services.LanguageServer;
import tacit.core.Assistant;
import tacit.core.lsp.Client;
import tacit.core.lsp.Connection;

/** Does LSP4IJ's part for one run of the server, hooked up as the plugin's ServerFactory does it. */
final class LspClient implements LanguageClient {
  final LanguageServer server;
  private final Client client;
  private final Connection connection;

  LspClient(Assistant assistant) {
    client = assistant.client();
    connection = assistant.server().launch();
    Launcher<LanguageServer> launcher = new Launcher.Builder<LanguageServer>()
        .setLocalService(this)
        .setRemoteInterface(LanguageServer.class)
        .setInput(connection.input())
        .setOutput(connection.output())
        .wrapMessages(connection::inOrder)
        .create();
    server = launcher.getRemoteProxy();
    connection.speakThrough(server);
    launcher.startListening();
  }

  CompletableFuture<InitializeResult> initialize(String projectUri, Object options) {
    var edits = new WorkspaceEditCapabilities();
    edits.setDocumentChanges(true);
    edits.setResourceOperations(List.of(
        ResourceOperationKind.Create, ResourceOperationKind.Rename, ResourceOperationKind.Delete));
    var workspace = new WorkspaceClientCapabilities();
    workspace.setApplyEdit(true);
    workspace.setWorkspaceEdit(edits);
    var params = new InitializeParams();
    params.setCapabilities(new ClientCapabilities(workspace, null, null));
    params.setWorkspaceFolders(List.of(new WorkspaceFolder(projectUri, "project")));
    params.setInitializationOptions(options);
    return server.initialize(params);
  }

  CompletableFuture<List<Command>> offers(String uri, Range range) {
    var params = new CodeActionParams(
        new TextDocumentIdentifier(uri), range, new CodeActionContext(new ArrayList<>()));
    return server.getTextDocumentService().codeAction(params)
        .thenApply(actions -> actions.stream().map(each -> each.getRight().getCommand()).toList());
  }

  CompletableFuture<List<Command>> lenses(String uri) {
    return server.getTextDocumentService()
        .codeLens(new CodeLensParams(new TextDocumentIdentifier(uri)))
        .thenApply(lenses -> lenses.stream().map(CodeLens::getCommand).toList());
  }

  void stop() {
    if (connection.isAlive()) {
      server.shutdown().thenRun(server::exit);
    }
    connection.stop();
  }

  @Override
  public CompletableFuture<ApplyWorkspaceEditResponse> applyEdit(ApplyWorkspaceEditParams params) {
    Driver.beforeEdit.run();
    return client.applyEdit(params);
  }

  @Override
  public void showMessage(MessageParams params) {
    client.showMessage(params);
  }

  @Override
  public CompletableFuture<MessageActionItem> showMessageRequest(ShowMessageRequestParams params) {
    return client.showMessageRequest(params);
  }

  @Override
  public void telemetryEvent(Object event) {}

  @Override
  public void publishDiagnostics(PublishDiagnosticsParams params) {}

  @Override
  public void logMessage(MessageParams params) {}
}
