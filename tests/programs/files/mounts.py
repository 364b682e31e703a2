import io
import os
import sys
import vfs


class Loud:
    def __init__(self, name):
        self.name = name

    def __getattr__(self, method):
        def call(*args):
            print(self.name, method, args)
            if method == "stat":
                if args[0] != "/greeting.py":
                    raise OSError(2)
                return (0x8000,) + (0,) * 9
            if method == "open":
                return io.BytesIO(b"text = 'hello from a file of more than one buffer'")
            return iter([("inner", 0x8000, 0)]) if method == "ilistdir" else "/here"

        return call


def attempt(action, *args):
    try:
        action(*args)
    except OSError as error:
        print("errno", error.errno)


vfs.umount("/")
attempt(open, "anything")
attempt(open, "/")
attempt(vfs.umount, "/")
vfs.mount(Loud("root"), "/")
vfs.mount(Loud("card"), "/sd", readonly=True)
attempt(vfs.mount, Loud("second"), "/sd")
print([point for _, point in vfs.mount()], os.listdir(), os.stat("/"))
os.remove("/sdx")
os.rmdir(b"/sd/bytes")
attempt(os.mkdir, "/sd")
attempt(os.rename, "/sd/a", "/b")
os.rename("/sd/a", "/sd/b")
os.chdir("/sd")
print(os.getcwd())
os.statvfs("relative")
sys.path[:] = ["/sd"]
import greeting

print(greeting.text, greeting.__file__)
vfs.umount("/sd")
print(os.getcwd())
