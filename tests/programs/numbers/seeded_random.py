# A seed gives the same numbers as in MicroPython.
import random


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


for seed in (0, 42, -1, 1 << 70):
    random.seed(seed)
    print([random.getrandbits(bits) for bits in (0, 1, 8, 31, 32)])
    print(random.randrange(8), random.randrange(-5, 5), random.randrange(10, -90, -7), random.randint(3, 3))
    print(random.choice("abcdef"), random.choice(range(1000)), random.random(), random.uniform(-2, 2))
show(lambda: random.getrandbits(33))
show(lambda: random.randrange(0))
show(lambda: random.randrange(1, 5, 0))
show(lambda: random.randrange(1, 5, -1))
show(lambda: random.randint(2, 1))
show(lambda: random.choice([]))
