package tacit.core;

import tacit.core.lsp.Server;
import tacit.core.lsp.Status;

/** What the status bar shows: the model, that it is busy, or what is wrong. A click fixes that. */
public record StatusLine(String text, String tooltipHtml, Action onClick) {
  public static StatusLine of(Server server) {
    if (server.isBusy()) {
      return of("working…", "Waiting for the model.", Action.SET_UP);
    }
    return server.problem()
        .map(StatusLine::of)
        .or(() -> server.status().map(StatusLine::of))
        .orElse(of("starting…", "The language server is starting.", Action.SET_UP));
  }

  private static StatusLine of(Failure problem) {
    var remedy = problem.remedy()
        .orElse(new Failure.Remedy("model failing", "Open Settings", Action.SET_UP));
    String tooltip = problem.getMessage() + "\nClick: " + remedy.title();
    return of(remedy.summary(), tooltip, remedy.action());
  }

  private static StatusLine of(Status status) {
    String model = status.model() == null ? "embedded model" : status.model();
    String where = status.endpoint() == null ? "On this machine" : status.endpoint();
    String name = model.substring(model.lastIndexOf('/') + 1);
    return of(name, where + "\nClick: Open Settings", Action.SET_UP);
  }

  /** The prefix also keeps a model that is called "&lt;html&gt;..." from being drawn as HTML. */
  private static StatusLine of(String state, String tooltip, Action onClick) {
    return new StatusLine("Tacit: " + state, "<html>" + Notices.asHtml(tooltip), onClick);
  }
}
