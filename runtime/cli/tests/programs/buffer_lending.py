class Lender:
    def __init__(self):
        self.data = bytearray(b"abc")

    def __buffer__(self, flags):
        print("lent", flags)
        return memoryview(self.data)

    def __release_buffer__(self, view):
        print("returned", view.tobytes())
        view.release()


lender = Lender()
with memoryview(lender) as whole:
    tail = whole[1:]
    tail[0] = ord("x")
print(tail.tobytes())
tail.release()
lender.data.append(ord("d"))
print(bytes(lender), memoryview(b"\x00\x3c\x01\x00").cast("e").tolist())

grid = memoryview(bytearray(range(6))).cast("B", (2, 3))
grid[1, -1] = 9
print(
    grid.tolist(), grid[1:].tolist(), grid.strides, len(grid), grid.tobytes("F"), grid.f_contiguous, grid.cast("B")[5]
)
