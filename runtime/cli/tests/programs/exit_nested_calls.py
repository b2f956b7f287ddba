class Account:
    def withdraw(self, amount):
        raise ValueError(f"cannot withdraw {amount}")


def descend(depth):
    if depth == 0:
        return Account().withdraw(5) + 1
    return descend(depth - 1)


def amounts():
    yield descend(6)


print("before")
total = [amount for amount in amounts()]
print("not reached")
