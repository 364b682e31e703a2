"""Another name for `socket`, after the network stack behind it."""

from socket import *
