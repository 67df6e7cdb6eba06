"""The first process in a sandbox. It hands its parent the only ports there are, and becomes the program.

It runs from this text alone, on the standard library. Its arguments are two sockets to the parent: one for
orders, and one that closes without a word once the program has started.
"""

import json
import os
import resource
import signal
import socket
import sys


def die_with_parent(control: socket.socket, complaints: socket.socket) -> None:
    """Where bubblewrap is not there to do it: a grandchild ends the group once the parent's socket closes."""
    if os.fork() == 0:
        if os.fork() == 0:
            complaints.close()
            os.closerange(0, 3)
            control.recv(1)
            os.killpg(0, signal.SIGKILL)
        os._exit(0)
    os.wait()


def main() -> None:
    control, complaints = (socket.socket(fileno=int(number)) for number in sys.argv[1:])
    with control.makefile("rb") as lines:
        order = json.loads(lines.readline())
    listeners = [socket.create_server(("127.0.0.1", port)) for port in order["ports"]]
    socket.send_fds(control, [b"."], [listener.fileno() for listener in listeners])
    if not control.recv(1):
        return
    if not order["confined"]:
        die_with_parent(control, complaints)
    for ours in (control, complaints):
        ours.set_inheritable(False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.chdir(order["folder"])
        os.execve(order["command"][0], order["command"], order["env"])
    except OSError as error:
        complaints.sendall(f"{error.filename}: {error.strerror}".encode(errors="replace"))


if __name__ == "__main__":
    main()
