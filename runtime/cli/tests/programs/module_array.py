from array import _array_reconstructor, array

for code in "bHiQfd":
    numbers = array(code, range(5))
    for n in range(12):
        numbers[n % 5] += numbers[-1]
        numbers.append(n)
    del numbers[::3]
    numbers[1:3] = numbers[-3:]
    print(numbers, sum(numbers), numbers.pop(0), _array_reconstructor(*numbers.__reduce_ex__(3)[1]) == numbers)

words = array("h", [1, -2])
with memoryview(words) as view:
    view[0] = 258
    view.cast("B").release()
    print(view.format, view.obj is words, bytes(words), b"-".join([words, view]))
    try:
        words.append(0)
    except BufferError as error:
        print(error)
words.byteswap()
print(words * 2 + words, array("w", "aé€"))
for bad in lambda: words.append(2**15), lambda: array("B", [-1]), lambda: words.frombytes(b"a"), lambda: words[2]:
    try:
        bad()
    except (OverflowError, ValueError, IndexError) as error:
        print(type(error).__name__, error)
