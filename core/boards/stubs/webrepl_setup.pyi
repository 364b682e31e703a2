"""Importing this asks whether to start `webrepl` at boot, and for a password."""

def main() -> None:
    """Asks the questions again."""
