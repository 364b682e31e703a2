"""The numbers in an `OSError`."""

errorcode: dict[int, str]
"""The name of each number."""

EPERM: int
"""The operation is not allowed."""

ENOENT: int
"""There is no file or folder of that name."""

EIO: int
"""A transfer failed. On I2C, often a device that did not acknowledge."""

EBADF: int
"""The file or socket is closed."""

EAGAIN: int
"""Nothing is ready yet, and the call may not wait."""

ENOMEM: int
"""Memory outside the heap ran out."""

EACCES: int
"""Access was refused."""

EEXIST: int
"""The name is taken."""

ENODEV: int
"""No device answered."""

EISDIR: int
"""The name is that of a folder."""

EINVAL: int
"""An argument makes no sense here."""

EOPNOTSUPP: int
"""This object cannot do that."""

EADDRINUSE: int
"""Another socket has that port."""

ECONNABORTED: int
"""The connection was given up at this end."""

ECONNRESET: int
"""The other end dropped the connection."""

ENOBUFS: int
"""The network's buffers are full."""

ENOTCONN: int
"""The socket has no connection."""

ETIMEDOUT: int
"""No answer came in time."""

ECONNREFUSED: int
"""Nothing listens at that port."""

EHOSTUNREACH: int
"""There is no way to that host."""

EALREADY: int
"""The same operation is under way."""

EINPROGRESS: int
"""The operation has begun, and will finish later."""
