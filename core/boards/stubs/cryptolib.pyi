"""The AES cipher."""

from typing import Any

class aes:
    """Encrypts or decrypts, but not both. Mode 1 is ECB and 2 is CBC."""
    def __init__(self, key, mode: int, iv=..., /) -> None: ...
    def encrypt(self, data, output=..., /) -> Any:
        """Encrypts whole 16-byte blocks, into `output` or into new bytes."""
    def decrypt(self, data, output=..., /) -> Any:
        """Decrypts whole 16-byte blocks, into `output` or into new bytes."""
