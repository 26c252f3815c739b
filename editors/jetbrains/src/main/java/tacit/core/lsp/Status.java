package tacit.core.lsp;

import java.util.List;

/** The answer to {@code tacit.status}. Any part but {@code models} may be null. */
public record Status(String model, List<String> models, String endpoint, Problem problem) {
  public record Problem(String code, String message) {}
}
