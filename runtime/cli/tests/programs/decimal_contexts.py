import contextvars
import copy
import decimal
import numbers
import pickle
import sys
import threading
from decimal import Context, Decimal, getcontext, localcontext, setcontext

from _seeded import outcome


def show(*sources):
    for source in sources:
        print(source, "->", outcome(eval, source, globals()))


def ledger(count):
    balance, least = Decimal("0.00"), Decimal(0)
    for n in range(count):
        balance += Decimal("0.37") * (n % 7 - 3) - Decimal(n % 2)
        least = min(least, balance)
        if n == count - 20:
            getcontext().prec = 3
    return balance, least, getcontext().flags[decimal.Inexact]


with localcontext():
    print(ledger(400))
print(getcontext(), "_pydecimal" in sys.modules)

show("Decimal((1, (0, 1, 2), -1))", "Decimal([0, (), 'N'])", "Decimal((2, (), 0))", "Decimal(None)", "Decimal(' 1_0 ')")
show("Decimal('1e9999999999999999999')", "Context(3).create_decimal(' 1')", "Context(3).create_decimal('NaN1234')")
show("Decimal.from_float(-0.0)", "Decimal.from_number(True)", "Decimal(1) / 0", "Decimal(0) / 0")
show("divmod(Decimal(1), 0)")
show("Decimal(10**40) // 1", "Decimal('1e999999') * 10", "Decimal(1).quantize(1, 'up')", "Decimal(1).sqrt(1)")
show("Decimal(2) == 2 + 0j", "hash(Decimal('2.5')) == hash(2.5)", "isinstance(Decimal(1), numbers.Number)")
show("Context(0)", "Context(Emin=1)", "Context(traps=[1])", "Context(traps={})", "setcontext(1)")
show("decimal.BasicContext", "decimal.ExtendedContext.traps", "decimal.IEEEContext(64)", "decimal.MIN_ETINY")
show("format(Decimal('1234567.5'), 'n')", "format(Decimal(1), '<010')", "f'{Decimal(\"-1234.565\"):012,.2f}'")
show("Decimal('12345678.5').__format__('n', dict(decimal_point=',', thousands_sep='.', grouping='\\3\\2'))")

vast = Context(decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
show("vast.divide(1, 1024)", "vast.sqrt(Decimal('6.25'))", "vast.power(400, -1)", "vast.divide(1, 3)")
show("Context(Emax=decimal.MAX_EMAX).add(Decimal('1e999999999999'), 1)")


class Third:
    numerator, denominator = 1, 3


numbers.Rational.register(Third)
show("Decimal('0.3') < Third()", "Third() < Decimal('0.34')")


class Money(Decimal):
    def __str__(self):
        return "money"


price = Money("1.50")
price.currency = "EUR"
print(type(price + 1), type(Money.from_float(0.5)), price.currency, repr(price), copy.deepcopy(price) is price)
for original in Decimal("-0E+3"), price, Context(5, flags=[decimal.Rounded]):
    restored = pickle.loads(pickle.dumps(original))
    print(type(restored).__name__, repr(restored))


def third(precision):
    print(getcontext().prec, end=" ")
    setcontext(Context(precision))
    print(Decimal(1) / 3)


with localcontext(prec=5):
    contextvars.copy_context().run(third, 2)
    contextvars.Context().run(third, 3)
    thread = threading.Thread(target=third, args=[4])
    thread.start()
    thread.join()
    print(Decimal(1) / 3)

with localcontext(Context(9)) as current:
    show("Decimal(2).ln()", "Decimal(1).exp()", "price.log10()", "Decimal(2) ** Decimal('0.5')")
    show("pow(Decimal(3), 4, 5)")
    show("Decimal(110).logical_xor(11)", "Decimal(12).rotate(-1)", "Decimal(1).next_plus()", "current")
    show("Decimal(-1).ln()")

exact = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN, traps=[])
for name in "remainder_near", "shift", "rotate", "logical_and", "logical_or", "logical_xor":
    pairs = ("100", "11"), ("1011", "0"), ("1E+30", "7"), ("-9.75", "2"), ("1", "1E-3"), ("NaN123456", "1")
    print(name, [str(getattr(exact, name)(decimal.Decimal(a), decimal.Decimal(b))) for a, b in pairs])
