import hashlib

data = bytes(range(251)) * 3
for make in (hashlib.md5, hashlib.sha1, hashlib.sha256):
    # Lengths around those at which the padding takes another block.
    for length in (0, 1, 55, 56, 63, 64, 65, 119, 120, 753):
        whole = make(data[:length]).digest()
        pieces = make()
        for start in range(0, length, 37):
            pieces.update(memoryview(data)[start : min(start + 37, length)])
        print(make.__name__, length, whole.hex(), pieces.digest() == whole)
    for misuse in (pieces.digest, lambda: pieces.update(b""), lambda: make(1), lambda: make(b"", b""), lambda: pieces.hexdigest):
        try:
            misuse()
        except Exception as error:
            print(repr(error))
print(hashlib.sha256("text" * 9000).digest().hex())


class Salted(hashlib.sha1):
    def __init__(self):
        super().__init__(b"salt")


print(Salted().digest().hex())
