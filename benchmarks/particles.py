"""Balls that bounce in a box and off each other, made of small immutable vectors."""

import math
import random
from dataclasses import dataclass


@dataclass
class Vector:
    x: float
    y: float

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor)

    def dot(self, other):
        return self.x * other.x + self.y * other.y

    @property
    def length(self):
        return math.sqrt(self.dot(self))


class Ball:
    radius = 1.5

    def __init__(self, position, velocity):
        self.position = position
        self.velocity = velocity
        self.hits = 0

    def advance(self, seconds, size):
        self.position += self.velocity * seconds
        if not 0 < self.position.x < size:
            self.velocity = Vector(-self.velocity.x, self.velocity.y)
        if not 0 < self.position.y < size:
            self.velocity = Vector(self.velocity.x, -self.velocity.y)

    def collide(self, other):
        offset = other.position - self.position
        distance = offset.length
        if 0 < distance < self.radius + other.radius:
            normal = offset * (1 / distance)
            closing = (self.velocity - other.velocity).dot(normal)
            if closing > 0:
                self.velocity -= normal * closing
                other.velocity += normal * closing
                self.hits += 1


def main():
    dice, size = random.Random(3), 100
    balls = [
        Ball(Vector(dice.random() * size, dice.random() * size), Vector(dice.random() - 0.5, dice.random() - 0.5))
        for _ in range(80)
    ]
    for _ in range(1500):
        for index, ball in enumerate(balls):
            ball.advance(0.5, size)
            for other in balls[index + 1 :]:
                ball.collide(other)
    print(sum(ball.hits for ball in balls), round(balls[0].position.length, 6))


main()
