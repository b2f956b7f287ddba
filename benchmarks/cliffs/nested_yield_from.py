"""Walking a deep reply thread with a recursive generator that uses yield from."""

import sys


class Comment:
    def __init__(self, votes):
        self.votes = votes
        self.replies = []

    def walk(self, depth=0):
        yield depth, self
        for reply in self.replies:
            yield from reply.walk(depth + 1)


def thread(size):
    comments = [Comment(1)]
    seed = 3
    for index in range(1, size):
        seed = seed * 48271 % 2147483647
        comment = Comment(seed % 17)
        comments[max(0, index - 1 - seed % 20)].replies.append(comment)
        comments.append(comment)
    return comments[0]


def main(scale):
    root = thread(700)
    score = deepest = 0
    for _ in range(900 * scale):
        for depth, comment in root.walk():
            score += comment.votes * depth
            deepest = max(deepest, depth)
    print(deepest, score)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
