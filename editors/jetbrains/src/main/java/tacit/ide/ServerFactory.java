package tacit.ide;

import com.intellij.openapi.project.Project;
import com.intellij.openapi.vfs.VirtualFile;
import com.redhat.devtools.lsp4ij.LanguageServerFactory;
import com.redhat.devtools.lsp4ij.client.LanguageClientImpl;
import com.redhat.devtools.lsp4ij.client.features.LSPClientFeatures;
import com.redhat.devtools.lsp4ij.server.DefaultLauncherBuilder;
import com.redhat.devtools.lsp4ij.server.StreamConnectionProvider;
import java.util.concurrent.CompletableFuture;
import org.eclipse.lsp4j.ApplyWorkspaceEditParams;
import org.eclipse.lsp4j.ApplyWorkspaceEditResponse;
import org.eclipse.lsp4j.MessageActionItem;
import org.eclipse.lsp4j.MessageParams;
import org.eclipse.lsp4j.ShowMessageRequestParams;
import org.eclipse.lsp4j.jsonrpc.Launcher;
import org.eclipse.lsp4j.services.LanguageServer;
import tacit.core.lsp.Client;
import tacit.core.lsp.Connection;

/** What LSP4IJ asks of a plugin: a process, a client, and where to depart from its ways. */
public final class ServerFactory implements LanguageServerFactory {
  @Override
  public StreamConnectionProvider createConnectionProvider(Project project) {
    return new ServerProcess(TacitProject.of(project));
  }

  @Override
  public LanguageClientImpl createLanguageClient(Project project) {
    Client client = TacitProject.of(project).assistant.client();
    return new LanguageClientImpl(project) {
      @Override
      public CompletableFuture<ApplyWorkspaceEditResponse> applyEdit(
          ApplyWorkspaceEditParams params) {
        return client.applyEdit(params);
      }

      @Override
      public void showMessage(MessageParams params) {
        client.showMessage(params);
      }

      @Override
      public CompletableFuture<MessageActionItem> showMessageRequest(
          ShowMessageRequestParams params) {
        return client.showMessageRequest(params);
      }
    };
  }

  @Override
  public LSPClientFeatures createClientFeatures() {
    return new Features();
  }

  private static final class Features extends LSPClientFeatures {
    /** Otherwise LSP4IJ tries a missing server twenty times, and then switches it off. */
    @Override
    public boolean isEnabled(VirtualFile file) {
      return file.isInLocalFileSystem()
          && TacitProject.of(getProject()).assistant.server().isFound();
    }

    /** Chat and lessons work with no file open, and a suggestion outlives its editor. */
    @Override
    public boolean keepServerAlive() {
      return true;
    }

    @Override
    public <S extends LanguageServer> Launcher.Builder<S> createLauncherBuilder() {
      Connection connection = TacitProject.of(getProject()).launched;
      return new DefaultLauncherBuilder<S>(this) {
        @Override
        public Launcher<S> create() {
          wrapMessages(connection::inOrder); // In place of LSP4IJ's wrapper: see Traffic.
          Launcher<S> launcher = super.create();
          connection.speakThrough(launcher.getRemoteProxy());
          return launcher;
        }
      };
    }
  }
}
