"""What tree-sitter knows about a file, as line numbers and names."""
