package tacit.core.lsp;

import java.util.List;

/**
 * As docs/lsp.md describes it. One with {@code files} has no target, and only those files have the
 * fields after it.
 */
public record Suggestion(
    String id,
    String state,
    WorkspaceEdit edit,
    Target target,
    List<Influence> lessons,
    List<String> warnings,
    List<Suggestion> files,
    String name,
    String kind,
    String newUri,
    String before,
    String after) {
  public record Target(String uri, Range range, String newText) {}

  /** A lesson that shaped it. {@code lines} count from 0 within the target's new text. */
  public record Influence(String id, String kind, String text, List<Integer> lines) {}

  public String uri() {
    return target.uri();
  }

  public boolean isPending() {
    return state.equals("pending");
  }

  /** As one of the agent's files, in place of {@code file}, whose text is now {@code text}. */
  public Suggestion replacing(Suggestion file, String text) {
    return new Suggestion(
        id, state, edit, target, lessons, warnings, null, file.name, file.kind, file.newUri,
        text, edit.textChanges().isEmpty() ? text : appliedTo(text));
  }

  public List<Influence> rewrites() {
    return lessons.stream().filter(each -> each.kind().equals("rewrite")).toList();
  }

  /** What {@code before}, the text that its positions refer to, becomes. */
  public String appliedTo(String before) {
    return change().appliedTo(before);
  }

  WorkspaceEdit.Change change() {
    return edit.textChanges().get(0);
  }
}
