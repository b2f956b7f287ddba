import sys

print("to standard error", file=sys.stderr)
sys.exit("a message means failure")
