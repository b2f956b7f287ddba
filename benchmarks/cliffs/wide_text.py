"""Indexing, slicing, case, searching and encoding of text in several scripts."""

import sys

WORDS = "naïve façade Привет мир 日本語 テキスト Ελληνικά 🙂ok straße plain".split()


def main(scale):
    text, check = " ".join(WORDS[n * n % 17 % 10] for n in range(30000 * scale)), 0
    for _ in range(12):
        counts = {}
        for index in range(0, len(text), 2):
            character = text[index]
            if character.isalpha():
                counts[character] = counts.get(character, 0) + 1
        words = [word.upper()[::-1] + word.casefold()[:2] for word in text.split()]
        joined = "·".join(words).replace("Ï", "I").translate({0x41F: "P"})
        check += len(counts) + len(joined.encode().decode()) + joined.count("本") + len(sorted(set(words)))
        check += sum(len(f"{word:>12}|{word!r}") for word in words[::3]) + text.find("мир x")
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
