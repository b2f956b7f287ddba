"""A script with no functions: a sieve, Collatz chains and a histogram, all in globals."""

LIMIT = 3_000_000
is_prime = [True] * LIMIT
is_prime[0] = is_prime[1] = False
for number in range(2, int(LIMIT**0.5) + 1):
    if is_prime[number]:
        for multiple in range(number * number, LIMIT, number):
            is_prime[multiple] = False

gaps, last = {}, 2
for number in range(3, LIMIT):
    if is_prime[number]:
        gaps[number - last] = gaps.get(number - last, 0) + 1
        last = number
print(sorted(gaps.items())[:5])

longest = champion = 0
for start in range(1, 100_000):
    value, steps = start, 0
    while value != 1:
        value = value // 2 if value % 2 == 0 else 3 * value + 1
        steps += 1
    if steps > longest:
        longest, champion = steps, start
print(champion, longest)
