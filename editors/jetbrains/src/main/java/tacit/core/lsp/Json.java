package tacit.core.lsp;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import java.util.Map;
import org.eclipse.lsp4j.jsonrpc.json.MessageJsonHandler;

/**
 * LSP4J's classes changed between 0.24 and 1.0 (an edit's list, a diagnostic's message), and the
 * JSON behind them did not. So the plugin reads that JSON into records of its own.
 */
final class Json {
  private static final Gson GSON = new MessageJsonHandler(Map.of()).getGson();

  private Json() {}

  static JsonElement of(Object value) {
    return GSON.toJsonTree(value);
  }

  static <T> T read(Object value, Class<T> type) {
    return GSON.fromJson(of(value), type);
  }
}
