"""An uncaught error says what may have been meant."""


class Account:
    def __init__(self):
        self.balance = 0

    def show(self):
        try:
            print(os.sep)
        finally:
            print(balance)


try:
    Account().show()
finally:
    from _support import atempt
