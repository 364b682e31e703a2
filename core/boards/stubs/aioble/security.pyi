"""Pairing, and the keys that it leaves."""

def load_secrets(path: str | None = None) -> None:
    """Reads the keys of earlier pairings from a file."""

async def pair(
    connection,
    bond: bool = True,
    le_secure: bool = True,
    mitm: bool = False,
    io: int = 3,
    timeout_ms: int | None = 20000,
) -> None:
    """Pairs with the other end."""
