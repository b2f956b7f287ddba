"""Makes up a log, then parses it, counts its words and formats a report."""

import random
import re
from collections import Counter

SYLLABLES = "ka lo mi ne su ta ri po an el or ut".split()
ENTRY = re.compile(r"(\d+):(\d+) \[(\w+)\] (.*)")


def invent(dice):
    def pick(items):
        return items[int(dice.random() ** 2 * len(items))]

    words = ["".join(pick(SYLLABLES) for _ in range(pick([1, 2, 3]))) for _ in range(pick([4, 8, 12]))]
    level = pick(["INFO", "DEBUG", "ERROR"])
    return f"{pick(range(24)):02}:{pick(range(60)):02} [{level}] {' '.join(words).capitalize()}."


def report(text):
    counts, by_hour = Counter(), {}
    for line in text.splitlines():
        hour, _, level, message = ENTRY.match(line).groups()
        words = [word.strip(".,").lower() for word in message.split()]
        for word in words:
            if not word.startswith("an"):
                counts[word] += 1
        by_hour.setdefault(int(hour), []).append(level + ":" + max(words, key=len).replace("a", "A"))
    rows = [f"{word:<8}{count:>6}" for word, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))]
    return rows[:3] + [f"{hour} {len(set(entries))}" for hour, entries in sorted(by_hour.items())][:3]


def main():
    dice = random.Random(4)
    text = "\n".join(invent(dice) for _ in range(20_000))
    for _ in range(15):
        rows = report(text)
    print(*rows, sep="\n")


main()
