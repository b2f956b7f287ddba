"""Globals, class attributes and methods that are rebound while hot loops read them."""

import sys

rate, total = 1, 0


class Account:
    opened = 0
    fee = 1

    def __init__(self, balance):
        Account.opened += 1
        self.balance = balance

    def charge(self):
        return self.fee


def adjust(value):
    return value


def settle(accounts):
    global total
    for account in accounts:
        total = (total + adjust(account.balance) * rate + account.charge()) % 1000003


def main(scale):
    global rate, adjust
    for day in range(6000 * scale):
        rate, Account.fee = day % 5, day % 11

        def adjust(value, day=day):
            return value + day

        if day % 3 == 0:
            Account.charge = lambda self, day=day: self.fee + day
        if day % 50 == 0:
            setattr(Account, f"note{day % 1000}", day)
        settle([Account(n) for n in range(400)])
    print(total, Account.opened)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
