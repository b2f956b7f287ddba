from _support import attempt


class Shown:
    size = [4, 5]

    def __repr__(self):
        return "r\xe9pr"

    def __str__(self):
        return "str"

    def __format__(self, spec):
        return "<" + spec + ">"


shown, width, value = Shown(), 9, 1234.5678
print(f"{shown} {shown!s} {shown!r:>6} {shown!a} {shown:any{width}} {{}} {width=} {value = :.1f} {f'{width:03}'}")
print(f"{value:{width}.2f}|{value:<12,.1f}|{value:e}|{value:.3g}|{0.256:.1%}|{-value:010.1f}|{1e16}")
print(f"{255:#x}|{255:08b}|{10**20:,}|{42:+}|{42:*^7}|{65:c}|{True}|{True:d}|{None}|{'text':.2}|{'a':>3}|{[1, 'a']}")
print("{} {}".format(1, "a"), "{1}{0}{1}".format("a", "b"))
print("{x.size[1]} {d[k]!r:>{w}}".format(x=shown, d={"k": "v"}, w=5))
print("%s %r %a %5d|%-5d|%05d" % (shown, shown, shown, 1, 2, -3))
print("%+.2f %e %g %x %#o %c%c %%" % (value, value, value, 255, 8, 65, "b"))
print("%(a)s %(b)03d" % {"a": [1], "b": 2}, "%s" % [1], "%s" % ((1, 2),), "%*.*f" % (8, 2, value), "%d" % 2.9)
print(1, 2, sep="-", end="!\n")
attempt(lambda: "%d" % "a", lambda: "%s %s" % (1,), lambda: "%s" % (1, 2), lambda: "%y" % 1, lambda: "%(a)s" % (1,))
attempt(lambda: "{} {}".format(1), lambda: "{a}".format(), lambda: "{".format(), lambda: "{0}{}".format(1))
attempt(lambda: format("a", "d"), lambda: format(1, ".2"), lambda: format([], "5"), lambda: format(1.5, "x"))
attempt(lambda: "%(" % 1, lambda: "%(a)" % {}, lambda: "%*" % "a")
