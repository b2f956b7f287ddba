"""Searches among wide characters agree with those among narrow ones, on texts that repeat themselves."""

seed = 1


def below(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


def word(length):
    return "".join(["abc"[below(5) // 2] for _ in range(length)])


def results(text, part, start):
    return text.find(part, start), text.rfind(part, start), text.count(part), len(text.rsplit(part or "!"))


found = 0
for _ in range(600):
    unit = word(1 + below(4))
    part = word(below(3)) + unit * below(18) + word(below(3))
    text = "".join([[unit, word(1), part, part[1:], part[:-1]][below(5)] for _ in range(below(7))])
    start = below(4)
    narrow = results(text, part, start)
    assert results(text.replace("a", "\u1234"), part.replace("a", "\u1234"), start) == narrow, (text, part, start)
    found += narrow[0] >= 0
print(found)

long = "\u1234" * 100_000
print((long + long + "!").find(long + "!"), ("!" + long + long).rfind("!" + long), (long + long).find("!" + long))
