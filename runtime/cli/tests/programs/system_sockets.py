import _socket
import posix
import select


def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except Exception as error:
        print(type(error).__name__, error)


server, client = _socket.socket(), _socket.socket()
server.bind(("127.0.0.1", 0))
server.listen()
client.settimeout(30)
client.connect(server.getsockname())
number, address = server._accept()
peer = _socket.socket(fileno=number)
print(address == client.getsockname(), peer.family, peer.type, peer.gettimeout())
print(select.select([peer], [peer], [], 0) == ([], [peer], []))
client.sendall(b"hello")
with select.epoll() as watcher:
    watcher.register(peer, select.EPOLLIN)
    print(watcher.poll(30) == [(number, select.EPOLLIN)])
room = bytearray(3)
print(peer.recv(2), peer.recv_into(room), room)
peer.settimeout(0.001)
attempt(peer.recv, 1)
peer.setblocking(False)
attempt(peer.recv, 1)
attempt(client.bind, ("127.0.0.1", 70000))
for end in server, client, peer:
    end.close()
attempt(peer.send, b"")

left, right = _socket.socketpair()
reader, writer = posix.pipe()
left.sendmsg([b"a", b"b"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, writer.to_bytes(4, "little"))])
data, [(level, kind, passed)], flags, sender = right.recvmsg(9, _socket.CMSG_SPACE(4))
posix.write(int.from_bytes(passed, "little"), data)
poller = select.poll()
poller.register(reader, select.POLLIN)
print(poller.poll() == [(reader, select.POLLIN)], posix.read(reader, 9), flags, sender)
print(_socket.inet_ntop(_socket.AF_INET6, _socket.inet_pton(_socket.AF_INET6, "1:0::2")), _socket.inet_aton("127.1"))
print(_socket.getaddrinfo(b"127.0.0.1", 80, type=_socket.SOCK_STREAM, flags=_socket.AI_NUMERICHOST), _socket.htons(1))
