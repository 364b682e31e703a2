# Tuples and named tuples.
from collections import namedtuple


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


print((), (1,), (1, "a", (2,)), tuple("abcdef"), tuple(range(9)), tuple([]))
pair = (1, 2)
print(tuple(pair) is pair, pair + (3,), pair * 2, 0 * pair, pair.count(2), pair.index(2), 2 in pair)
print(pair < (1, 2, 0), pair >= (1, 2), (1, "b") > (1, "a"), pair == [1, 2], pair == (1.0, 2.0))
print(hash(pair) == hash((1, 1 + 1)), {pair: "found"}[tuple([1, 2])])
show(lambda: hash((1, [])))
show(lambda: pair[2])
show(lambda: pair + [3])

Point = namedtuple("Point", "x y")
point = Point(1, y=2)
x, y = point
print(Point, point, point.x, point[-1], point[:1], len(point), x, y, isinstance(point, tuple))
print(point == pair, pair == point, point < (2,), point + pair, pair + point, point * 2, hash(point) == hash(pair))
print(namedtuple("Nothing", [])())


class Vector(Point):
    def length_squared(self):
        return self.x**2 + self.y**2


print(Vector(3, 4), Vector(3, 4).length_squared(), Vector(1, 2) == point, list(Vector(5, 6)))
show(lambda: Vector(1, 1).count(1))
show(lambda: point.count(1))
show(lambda: Point(1))
show(lambda: Point(1, x=2))
show(lambda: Point(1, z=2))
show(lambda: point.z)
show(lambda: point[2])
show(lambda: setattr(point, "x", 5))
show(lambda: namedtuple("Bad", 3))
show(lambda: namedtuple("Bad", [3]))
