# board: pico
# The output was recorded from VfsLfs2 on a block device of the size of the Pico's.
import os


def attempt(action, *args):
    try:
        result = action(*args)
    except OSError as error:
        result = "errno", error.errno
    except ValueError:
        result = "ValueError"
    print(args, result)


def write(path, data, mode="wb"):
    with open(path, mode) as file:
        file.write(data)


def free():
    return os.statvfs("/")[3]


print(os.statvfs("/"))
os.mkdir("work")
os.chdir("work")
print(os.getcwd(), free())

# Each size takes its blocks.
for size in (0, 512, 513, 4096, 4097, 8188, 8189, 40000):
    write("sized", bytes(size))
    print(size, free(), os.stat("sized")[:7])
os.remove("sized")

for name in ("b", "a", "ab", "B", "a.txt"):
    write(name, name)
os.mkdir("d")
write("d/inner", "x")
print(os.listdir(), [entry for entry in os.ilistdir(b".") if entry[1] == 0x8000])

for path in ("none", "none/x", "a/x", "a/", "d", "../../a", "none/../a", "//work/./d/../a"):
    attempt(lambda path: open(path).read(), path)
for path, mode in (("a", "x"), ("d", "x"), ("d", "w"), ("new/", "w"), ("none/x", "w"), ("a", "rw"), ("a", "+r")):
    attempt(open, path, mode)
attempt(lambda: open("n" * 256, "w"))
for path in ("a", "d", "none/x", "a/x", "/"):
    attempt(os.mkdir, path)
for path in ("none", "d", "d/..", "/."):
    attempt(os.remove, path)
for path in ("a", "none"):
    attempt(os.chdir, path)
    attempt(os.listdir, path)
os.mkdir("e")
for paths in (("none", "x"), ("a", "d"), ("d", "a"), ("e", "d"), ("a", "a"), ("a", "z/"), ("d", "e"), ("a", "b")):
    attempt(os.rename, *paths)
attempt(os.rmdir, "b")
print(os.listdir(), os.listdir("e"))

# Others see a change only once it is flushed.
writer = open("ab", "w")
print(writer, writer.write("new text"), open("ab").read(), os.stat("ab")[6])
writer.flush()
print(open("ab").read())
os.remove("ab")
writer.write("lost")
writer.close()
attempt(os.stat, "ab")
attempt(writer.read)
writer.close()

with open("lines", "w+b") as file:
    file.write(b"one\n" + b"t" * 5000 + b"\nend")
    print(file, file.seek(0), [len(line) for line in file], file.tell())
    print(file.seek(2, 2), file.write(b"!"), file.seek(-5, 1), file.read())
    attempt(file.seek, -9999, 1)
with open("B", "a+") as file:
    print(file.tell(), file.read(), file.seek(0), file.write("é"), file.seek(0), file.readlines())

attempt(lambda: write("huge", bytes(1), "ab") or [write("huge", bytes(65536), "ab") for _ in range(30)])
os.remove("huge")
print(free())
