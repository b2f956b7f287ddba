import decimal
import math
import operator
from decimal import Context, Decimal

from _seeded import below, between, outcome, pick, record, run

ROUNDINGS = sorted(name for name in vars(decimal) if name.startswith("ROUND_"))
UNARY = """abs minus plus normalize sqrt to_integral_exact to_integral_value to_eng_string to_sci_string number_class
    is_normal is_subnormal create_decimal""".split()
BINARY = """add subtract multiply divide divide_int remainder divmod quantize compare compare_signal compare_total
    compare_total_mag max min max_mag min_mag copy_sign same_quantum""".split()
OPERATORS = [getattr(operator, name) for name in "add sub mul truediv floordiv mod eq ne lt ge".split()]
CONVERSIONS = [int, float, round, math.floor, math.ceil, bool, Decimal.as_tuple, Decimal.as_integer_ratio]


def digits():
    length = pick(1, 2, 3, between(1, 9), between(1, 9), between(17, 21), 28, between(26, 41), between(1, 90))
    edge = pick(10**length, 5 * 10**length, 2**62, 2**64, 2**128) + between(-1, 1)
    return pick(below(10**length), below(10**length), below(10**length), below(1000) * 10**length, 2**length, edge, 0)


def number():
    sign = pick("", "", "-")
    if below(25) == 0:
        return Decimal(sign + pick("Inf", "Inf", "NaN", "sNaN", f"NaN{digits()}", f"sNaN{digits()}"))
    return Decimal(f"{sign}{digits()}e{pick(0, -2, -2, between(-4, 4), between(-40, 10), between(-130, 130))}")


def context():
    precision = pick(28, 28, between(1, 9), between(16, 20), between(33, 40), between(1, 150))
    limit = pick(999999, 999999, 999999, 99, between(0, 30))
    return Context(precision, pick(*ROUNDINGS), -limit, limit, below(2), pick(0, 0, 1), [], [])


def specifier():
    padding = pick("", "", "0", "<", "*^", "é=", "0>")
    signs = pick("", "", "+", " ", "-") + pick("", "", "z") + pick("", "", "#")
    width = pick("", str(between(1, 30))) + pick("", "", ",", "_")
    precision = pick("", f".{below(5)}", f".{below(40)}", f".{below(12)}_", ".,")
    return (signs + padding if padding == "0" else padding + signs) + width + precision + pick("", *"eEfFgG%")


def check(kind, function, *arguments):
    current = decimal.getcontext()
    current.clear_flags()
    result = outcome(function, *arguments)
    settings = current.prec, current.rounding, current.Emax, current.clamp
    record(kind, result, arguments, settings, [*current.flags.values()])


def one_round():
    with decimal.localcontext(context()) as current:
        if below(5) == 0:
            current.traps = dict.fromkeys(current.traps, True)
        a, b, c = number(), number(), number()
        for name in UNARY:
            check(name, getattr(current, name), a)
        for name in BINARY:
            check(name, getattr(current, name), a, b)
        whole = pick(1, -1) * digits()
        for function in OPERATORS:
            check(function.__name__ + " operator", function, *pick((a, c), (a, a), (a, whole), (whole, a)))
        for function in CONVERSIONS:
            check(function.__name__, function, b)
        check("hash", hash, whole if b.is_nan() else b)
        short = [Decimal(f"{between(-99, 99)}{'0' * below(16)}e{pick(0, -1, between(-280, 260))}") for _ in range(4)]
        check("sorted", sorted, pick(short, [*short, a, b], [(item, -index) for index, item in enumerate(short * 2)]))
        check("fma", current.fma, a, b, c)
        if current.Emax == 999999:  # CPython ignores the rounding mode when a power underflows.
            check("power", pow, pick(a, Decimal(f"{between(900, 1100)}e-3")), between(-9, 40))
        check("scaleb", current.scaleb, a, pick(between(-200, 200), b))
        check("round to places", round, a, between(-5, 30))
        check("format", format, c, specifier())
        check("from float", Decimal, math.ldexp(between(-(2**53), 2**53), between(-120, 40)))
        check("against float", operator.le, a, between(-1000, 1000) / 8)
        check("numeral", Decimal, "".join(pick(*"0123456789.e-+_ ", "٣", "inf", "nan") for _ in range(between(0, 5))))


run(one_round, 12)
