"""An ssh ProxyCommand that delays what it carries: `relay.py PORT MILLISECONDS_EACH_WAY`.

It connects only to the loopback.
"""

import os
import queue
import socket
import sys
import threading
import time


def carry(read, write, seconds):
    held = queue.SimpleQueue()

    def deliver():
        while True:
            due, data = held.get()
            time.sleep(max(0, due - time.monotonic()))
            if not data:
                os._exit(0)
            write(data)

    threading.Thread(target=deliver).start()
    while data := read(1 << 16):
        held.put((time.monotonic() + seconds, data))
    held.put((time.monotonic() + seconds, b""))


def to_ssh(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    server = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    delay = float(sys.argv[2]) / 1000
    threading.Thread(target=carry, args=[server.recv, to_ssh, delay]).start()
    carry(lambda size: os.read(0, size), server.sendall, delay)
