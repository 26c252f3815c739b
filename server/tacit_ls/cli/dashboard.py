def dashboard() -> None:
    pass
