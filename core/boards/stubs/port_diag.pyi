"""Importing this prints facts about the flash and the network."""

def main() -> None:
    """Prints them again."""
