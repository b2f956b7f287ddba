"""`pow` of three operands asks the class of each in turn."""

from decimal import Decimal

for base in 2, 2.0, 2j, True, "s":
    for exponent in 2, 2.0, 2j, "s":
        for modulus in 5, 5.0, 5j, "s":
            try:
                print(pow(base, exponent, modulus))
            except (TypeError, ValueError) as error:
                print(repr(base), repr(exponent), repr(modulus), repr(error))
print(repr(pow(3, 2, Decimal(5))), repr(pow(3, Decimal(2), 5)), repr(pow(Decimal(3), 2, 5)))
