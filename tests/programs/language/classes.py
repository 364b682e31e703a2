# Inheritance, special methods, descriptors, and classes that change while they are in use.


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class Shape:
    made = 0

    def __init__(self, name):
        self.name = name
        Shape.made += 1

    def describe(self):
        return self.name + " of area " + str(self.area)

    @classmethod
    def unit(cls):
        return cls(1)

    @staticmethod
    def sides():
        return 4


class Printable:
    def __repr__(self):
        return "<" + self.describe() + ">"


class Square(Shape, Printable):
    def __init__(self, side):
        super().__init__("square")
        self.side = side

    @property
    def area(self):
        return self.side**2

    @area.setter
    def area(self, area):
        self.side = int(area**0.5)

    def __eq__(self, other):
        return self.side == other.side if isinstance(other, Square) else NotImplemented

    def __lt__(self, other):
        return self.side < other.side

    def __bool__(self):
        return self.side > 0

    def __call__(self, *scales):
        return [Square(self.side * scale) for scale in scales]


square = Square.unit()
square.area = 9
print(square, square.sides(), Shape.made, Square.__bases__, sorted(square(2, 0, 1)), not Square(0))
print(square == Square(3), square != Square(3), square == 3, square in [Square(1), Square(3)])
show(lambda: hash(square))
show(lambda: square + 1)
show(lambda: Square())
show(lambda: square.radius)


def describe_all(shapes):
    return [shape.describe() for shape in shapes]


shapes = [Square(1), Square(2)]
print(describe_all(shapes))
Square.describe = lambda self: "overridden"
print(describe_all(shapes))
shapes[1].describe = lambda: "own"
print(describe_all(shapes))
del Square.describe, shapes[1].describe
Shape.describe = lambda self: "replaced"
print(describe_all(shapes))


class Doubled:
    def __set_name__(self, owner, name):
        self.key = "_" + name

    def __get__(self, instance, owner):
        return getattr(instance, self.key)

    def __set__(self, instance, value):
        setattr(instance, self.key, value * 2)


class Lenient:
    size = Doubled()

    def __getattr__(self, name):
        return name.upper()


class Recorded:
    def __setattr__(self, name, value):
        object.__setattr__(self, name, [value])

    def __delattr__(self, name):
        print("keeps", name)


class Single:
    only = None

    def __new__(cls):
        cls.only = cls.only or super().__new__(cls)
        return cls.only


class Talkative:
    def __init__(self):
        return 1


lenient, recorded = Lenient(), Recorded()
lenient.size = recorded.size = 4
del recorded.size
print(lenient.size, lenient.other, recorded.__dict__, Single() is Single())
print(type("Made", (Shape,), {"area": 0})("made").name)
show(Talkative)
