import sys

try:
    sys.exit("caught")
except SystemExit as error:
    print(error.code)
try:
    for i in range(2000):
        if i == 1700:
            sys.exit(3)
except Exception:
    print("not reached")
finally:
    print("leaving at", i)
