"""Digests of data."""

class _Hash:
    """A digest in the making. There is no `hexdigest`: use `digest().hex()`."""
    def __init__(self, data=..., /) -> None: ...
    def update(self, data, /) -> None:
        """Feeds more bytes in."""
    def digest(self) -> bytes:
        """The result. Ask only once."""

class sha256(_Hash):
    """SHA-256, which gives 32 bytes."""

# not: stm32
class sha1(_Hash):
    """SHA-1, which gives 20 bytes. It is too weak for new designs."""

# not: stm32 esp8266
class md5(_Hash):
    """MD5, which gives 16 bytes. It is too weak for new designs."""
