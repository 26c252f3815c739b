"""What each editor says of itself in `initialize`, cut down to the parts that Tacit reads.

Neovim 0.12, Helix 25.07 and eglot 1.9 were recorded. LSP4IJ's is from its source.
"""

_FILES = {"resourceOperations": ["create", "rename", "delete"]}
_WINDOW = {"workDoneProgress": True, "showDocument": {"support": True}}
_LENSES = {"applyEdit": True, "codeLens": {"refreshSupport": True}}

VS_CODE = {
    "general": {"positionEncodings": ["utf-16"]},
    "window": {"workDoneProgress": True},
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True, **_FILES}},
}

PLAIN_CLIENTS = {
    "neovim": {
        "clientInfo": {"name": "Neovim"},
        "capabilities": {
            "general": {"positionEncodings": ["utf-8", "utf-16", "utf-32"]},
            "window": _WINDOW,
            "workspace": {**_LENSES, "workspaceEdit": _FILES},
        },
    },
    "helix": {
        "clientInfo": {"name": "helix"},
        "capabilities": {
            "general": {"positionEncodings": ["utf-8", "utf-32", "utf-16"]},
            "window": {"workDoneProgress": True},
            "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True, **_FILES}},
        },
    },
    "eglot": {
        "capabilities": {
            "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
            "experimental": {},
        },
    },
    "lsp4ij": {
        "clientInfo": {"name": "IntelliJ IDEA"},
        "capabilities": {
            "general": {"positionEncodings": ["utf-16"]},
            "window": _WINDOW,
            "workspace": {**_LENSES, "workspaceEdit": {"documentChanges": True, **_FILES}},
        },
    },
    "bare": {"capabilities": {}},
}
