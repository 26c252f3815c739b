package tacit.ide;

import com.intellij.openapi.vfs.VirtualFile;
import com.redhat.devtools.lsp4ij.server.CannotStartProcessException;
import com.redhat.devtools.lsp4ij.server.StreamConnectionProvider;
import java.io.InputStream;
import java.io.OutputStream;
import tacit.core.Failure;
import tacit.core.Signal;
import tacit.core.lsp.Connection;

/** One run of the server, as LSP4IJ sees it. */
final class ServerProcess implements StreamConnectionProvider {
  private final TacitProject project;
  private final Signal crashed = new Signal();
  private volatile Connection connection;

  ServerProcess(TacitProject project) {
    this.project = project;
  }

  @Override
  public void start() {
    try {
      connection = project.assistant.server().launch();
    } catch (Failure failure) {
      throw new CannotStartProcessException(failure.getMessage());
    }
    project.launched = connection;
    connection.onCrash(crashed::fire);
  }

  @Override
  public Object getInitializationOptions(VirtualFile root) {
    return project.assistant.server().initializationOptions();
  }

  @Override
  public InputStream getInputStream() {
    return connection.input();
  }

  @Override
  public OutputStream getOutputStream() {
    return connection.output();
  }

  @Override
  public void addUnexpectedServerStopHandler(Runnable handler) {
    crashed.listen(handler);
  }

  @Override
  public boolean isAlive() {
    return connection != null && connection.isAlive();
  }

  @Override
  public void stop() {
    if (connection != null) {
      connection.stop();
    }
  }
}
