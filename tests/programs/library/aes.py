from cryptolib import aes

plain, vector = bytes(range(48)), b"0123456789abcdef"
for key in (b"k" * 16, bytes(range(32))):
    for args in ((1,), (1, None), (2, vector)):
        cipher = aes(key, *args)
        secret = cipher.encrypt(plain[:16]) + cipher.encrypt(plain[16:])
        in_place = bytearray(secret)
        print(secret.hex(), aes(key, *args).decrypt(in_place, in_place) is in_place, in_place == plain)
print(aes(key, 1).encrypt(b""), aes(key, 1).encrypt(vector, bytearray(18)))

for misuse in (
    lambda: aes(key, 6, vector),
    lambda: aes(b"x" * 24, 1),
    lambda: aes(key, 2),
    lambda: aes(key, 1, b"short"),
    lambda: aes(1, 1),
    lambda: cipher.encrypt(b"odd"),
    lambda: cipher.encrypt(plain, bytearray(16)),
    lambda: cipher.encrypt(plain, plain),
    lambda: cipher.decrypt(plain),
):
    try:
        misuse()
    except Exception as error:
        print(repr(error))
