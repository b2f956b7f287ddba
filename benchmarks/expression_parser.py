"""Tokenizes, parses and evaluates arithmetic with variables."""

import random


class Token:
    def __init__(self, kind, text):
        self.kind = kind
        self.text = text


def tokenize(source):
    tokens, position = [], 0
    while position < len(source):
        character = source[position]
        if character.isspace():
            position += 1
        elif character.isalnum():
            start = position
            while position < len(source) and source[position].isalnum():
                position += 1
            text = source[start:position]
            tokens.append(Token("number" if text.isdigit() else "name", text))
        else:
            tokens.append(Token(character, character))
            position += 1
    tokens.append(Token("end", ""))
    return tokens


class Number:
    def __init__(self, value):
        self.value = value

    def evaluate(self, variables):
        return self.value


class Variable:
    def __init__(self, name):
        self.name = name

    def evaluate(self, variables):
        return variables[self.name]


class Operation:
    def __init__(self, operator, left, right):
        self.operator = operator
        self.left = left
        self.right = right

    def evaluate(self, variables):
        left, right = self.left.evaluate(variables), self.right.evaluate(variables)
        if self.operator == "+":
            return left + right
        if self.operator == "-":
            return left - right
        return left * right % 10007


class Parser:
    def __init__(self, tokens):
        self.tokens = tokens
        self.position = 0

    def peek(self):
        return self.tokens[self.position].kind

    def take(self):
        self.position += 1
        return self.tokens[self.position - 1]

    def sum(self):
        node = self.product()
        while self.peek() in ("+", "-"):
            node = Operation(self.take().kind, node, self.product())
        return node

    def product(self):
        node = self.atom()
        while self.peek() == "*":
            node = Operation(self.take().kind, node, self.atom())
        return node

    def atom(self):
        token = self.take()
        if token.kind == "number":
            return Number(int(token.text))
        if token.kind == "name":
            return Variable(token.text)
        node = self.sum()
        if self.take().kind != ")":
            raise SyntaxError("expected )")
        return node


def invent(dice, depth):
    if depth == 0 or dice.random() < 0.15:
        return "xyz"[int(dice.random() * 3)] if dice.random() < 0.5 else str(int(dice.random() * 1000))
    text = f"{invent(dice, depth - 1)} {'+-*'[int(dice.random() * 3)]} {invent(dice, depth - 1)}"
    return f"({text})" if dice.random() < 0.5 else text


def main():
    dice = random.Random(1)
    sources = [invent(dice, 7) for _ in range(300)]
    total = 0
    for turn in range(40):
        for source in sources:
            total += Parser(tokenize(source)).sum().evaluate({"x": turn, "y": 2, "z": -3})
    print(total)


main()
