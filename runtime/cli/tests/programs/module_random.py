from _random import Random

for seed in 0, 42, -(2**70), 1.5:
    generator = Random(seed)
    print(generator.random(), generator.getrandbits(5), generator.getrandbits(70))
state = generator.getstate()
total = sum(generator.random() for _ in range(400))
generator.setstate(state)
print(total, total == sum(generator.random() for _ in range(400)), Random().random() != Random().random())
