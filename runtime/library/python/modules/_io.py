"""Unbuffered binary files, which are all that `importlib` needs."""

import posix


class FileIO:
    def __init__(self, file: int | str, mode: str = "r") -> None:
        self.descriptor = file if isinstance(file, int) else posix.open(file, posix.O_RDONLY)

    def __enter__(self) -> "FileIO":
        return self

    def __exit__(self, *details: object) -> None:
        posix.close(self.descriptor)

    def read(self) -> bytes:
        return b"".join(iter(lambda: posix.read(self.descriptor, 1 << 20), b""))

    def write(self, data: bytes) -> int:
        return posix.write(self.descriptor, data)


open = open_code = FileIO
