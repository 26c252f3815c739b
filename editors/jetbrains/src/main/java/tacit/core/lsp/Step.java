package tacit.core.lsp;

/** One use of a tool by the agent. It comes twice: as running, and then as done or failed. */
public record Step(int number, String title, String state, String detail) {}
