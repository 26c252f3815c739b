package tacit.core;

import com.google.gson.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.lsp4j.jsonrpc.ResponseErrorException;

/** What went wrong, in words for the user, with a code from docs/lsp.md or one of the plugin's. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String code;

  public Failure(String code, String message) {
    super(message);
    this.code = code;
  }

  public static Failure of(Throwable error) {
    if (error instanceof CompletionException && error.getCause() != null) {
      return of(error.getCause());
    }
    if (error instanceof Failure failure) {
      return failure;
    }
    if (error instanceof CancellationException) {
      return cancelled();
    }
    if (error instanceof ResponseErrorException refusal) {
      Object data = refusal.getResponseError().getData();
      String code = data instanceof JsonObject fields && fields.has("code")
          ? fields.get("code").getAsString()
          : "unknown";
      return new Failure(code, refusal.getMessage());
    }
    Logger.getLogger("tacit").log(Level.WARNING, "Tacit's plugin failed.", error);
    return new Failure("unknown", "Tacit's plugin failed (" + error + "). The IDE's log has more.");
  }

  public static Failure cancelled() {
    return new Failure("cancelled", "Stopped.");
  }

  public boolean is(String... codes) {
    return List.of(codes).contains(code);
  }

  /** The one action that fixes it, and how the status bar puts the fault. */
  public record Remedy(String summary, String title, Action action) {}

  public Optional<Remedy> remedy() {
    return Optional.ofNullable(switch (code) {
      case "not_installed" -> new Remedy("not installed", "Install", Action.SET_UP);
      case "bad_path" -> new Remedy("wrong path", "Open Settings", Action.SET_UP);
      case "stopped" -> new Remedy("stopped", "Restart", Action.RESTART);
      case "unknown_model" -> setUp("unknown model");
      case "no_model" -> setUp("no model");
      case "model_unreachable" -> setUp("model unreachable");
      case "model_silent" -> setUp("model silent");
      case "not_a_model_server" -> setUp("wrong address");
      case "bad_certificate" -> setUp("bad certificate");
      case "bad_key" -> setUp("needs a key");
      case "bad_settings" -> setUp("bad settings");
      default -> null;
    });
  }

  private static Remedy setUp(String summary) {
    return new Remedy(summary, "Set Up Model", Action.SET_UP);
  }
}
