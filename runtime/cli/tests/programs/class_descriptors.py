from _support import attempt


class Base:
    def __repr__(self):
        return "<it>"

    def who(self):
        "Names the class."
        return "base"

    @classmethod
    def make(cls):
        return cls.__name__

    @staticmethod
    def twice(n):
        return 2 * n

    @property
    def size(self):
        "How big."
        return self._size

    @size.setter
    def size(self, value):
        self._size = value

    fixed = property(lambda self: 1)


class Middle(Base):
    pass


class Leaf(Middle):
    def who(self):
        return "leaf of " + super().who()

    @classmethod
    def make(cls):
        return "made " + super().make()

    @property
    def size(self):
        return super().size + 1


leaf = Leaf()
leaf._size = 1
answers = set()
for step in range(3000):
    if step == 2000:
        Middle.who = lambda self: "middle"
    if step == 2500:
        del Middle.who
        Base.__dict__["fixed"].__init__(lambda self: 2)
    answers.add((step // 500, leaf.who(), leaf.fixed))
print(sorted(answers))


def outer(a, b=2, *, c=3):
    return lambda: a


def echo():
    try:
        while True:
            print("got", (yield))
    except KeyError as error:
        return error.args


def thrown(*args):
    generator = echo()
    next(generator)
    generator.send(1)
    return generator.throw(*args)


outer.__defaults__ = (5, 6)
attempt(
    lambda: (Leaf.make(), leaf.twice(2), leaf.size, Base.size.__doc__, Base.size.__name__),
    lambda: setattr(leaf, "size", 1),
    lambda: delattr(Base(), "size"),
    lambda: (leaf.who, leaf.who == leaf.who, leaf.who == Leaf().who, hash(leaf.who) == hash(leaf.who)),
    lambda: (Base().who.__doc__, leaf.who.__name__, leaf.who.__self__, leaf.who.__func__ is Leaf.who),
    lambda: Base.who.__get__(leaf)(),
    lambda: vars(Base)["twice"](4),
    lambda: (vars(Base)["make"].__name__, vars(Base)["make"].__get__(leaf)()),
    lambda: (super(Leaf, leaf), super(Leaf, leaf).__class__, super(Leaf, Leaf).who is Base.who),
    lambda: super(Leaf, 1),
    lambda: super(Leaf, leaf).missing,
    lambda: (outer().__closure__[0].cell_contents, outer.__kwdefaults__, outer.__code__.co_varnames),
    lambda: (outer().__qualname__, outer().__code__.co_freevars, outer.__module__, outer.__dict__),
    lambda: setattr(outer, "__defaults__", 1),
    lambda: (len, list.append, len.__name__, callable(len), callable(leaf), callable(leaf.who)),
    lambda: thrown(KeyError("k")),
    lambda: thrown(ValueError),
    lambda: thrown(1),
)
