import deflate
import gc
import io

TEXT = b"".join(b"sensor %d reads %d\n" % (i % 7, i * i % 101) for i in range(60))
# As CPython's zlib and gzip compress it.
RAW = bytes.fromhex("75d34b0ac3300c04d07d4f9123d8fa58d2710aedb685f8fed045ed0666e87688fd185999cfd77c9f473bcee7fd318f769bdfa0afa0ef4056603bd015d40e6c1f193bf19588ef64ac447fdf6cd90ae961686747bcb786bc34e44d911f897c39f2a2c83b75cf20bda3ee897a05ea1aa867435d488f4ea32fd4a3a12e827a90aed4bd047517d28df442dd1cf5aed49d1ede07ea4aef4e5b97b4758370e3eab4f13da83adac538bd7af2dc13f118880735bf4e19ddfc5f2ffae168e1af9e42b3d06b5e1f")
ZLIB = b"\x78\xda" + RAW + bytes.fromhex("683f53f1")
GZIP = bytes.fromhex("1f8b08080000000002ff6c6f672e74787400") + RAW + bytes.fromhex("aa6b835632040000")
STORED = b"\x00\x02\x00\xfd\xffab\x01\x01\x00\xfe\xffc"


def inflate(data, *args):
    source = io.BytesIO(data + b"rest")
    try:
        result = deflate.DeflateIO(source, *args).read()
        print(result == TEXT or result, source.read())
    except Exception as error:
        print(repr(error))


inflate(RAW, deflate.RAW, 11)
inflate(RAW, deflate.RAW, 5)
inflate(STORED, deflate.RAW)
for data in (ZLIB, GZIP, b"no"):
    for format in (deflate.AUTO, deflate.ZLIB, deflate.GZIP):
        inflate(data, format)
inflate(ZLIB[:-1] + b"?")
inflate(GZIP[:-8] + bytes(8))
inflate(GZIP[:-4] + bytes(4))
inflate(GZIP[:8])
inflate(RAW, 4)
inflate(RAW, deflate.RAW, 16)

# No more of the source is read than each request needs.
source = io.BytesIO(ZLIB)
with deflate.DeflateIO(source, deflate.AUTO, 0, True) as stream:
    for size in (1, 2, 3, 40, 300):
        print(len(stream.read(size)), source.tell())
    gc.collect()
    print(stream.readline(), stream.readinto(bytearray(2000)), stream.read())
for closed in (stream.read, source.read, lambda: stream.write, deflate.DeflateIO(5).read):
    try:
        closed()
    except Exception as error:
        print(repr(error))
