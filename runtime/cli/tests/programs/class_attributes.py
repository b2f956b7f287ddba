from _support import attempt


class Checked:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner):
        return (self.name, owner.__name__) if instance is None else instance.__dict__.get(self.name, 0) * 2

    def __set__(self, instance, value):
        instance.__dict__[self.name] = value

    def __delete__(self, instance):
        print("deleting", self.name)


class Fallback:
    def __get__(self, instance, owner):
        return "fallback"


class Record:
    checked = Checked()
    weak = Fallback()

    @property
    def size(self):
        return self._size

    @size.setter
    def size(self, value):
        self._size = value + 1

    @property
    def fixed(self):
        return 1


class Slotted:
    __slots__ = ("x", "y")


class Open(Slotted):
    pass


class Dynamic:
    def __getattr__(self, name):
        if name == "absent":
            raise AttributeError("nothing called " + name)
        return name.upper()

    def __setattr__(self, name, value):
        object.__setattr__(self, name, [value])


class Intercepting(Dynamic):
    def __getattribute__(self, name):
        print("getting", name)
        return super().__getattribute__(name)


record = Record()
print(Record.checked, record.checked, record.weak, hasattr(record, "size"))
record.checked, record.weak, record.size = 4, "own", 1
del record.checked
print(record.checked, record.weak, record.size, record.__dict__)
attempt(lambda: setattr(record, "fixed", 2), lambda: delattr(record, "size"), lambda: delattr(record, "missing"))
slotted, opened = Slotted(), Open()
slotted.x = opened.x = opened.z = 1
attempt(lambda: slotted.x, lambda: slotted.y, lambda: setattr(slotted, "z", 1), lambda: vars(opened))
dynamic = Intercepting()
dynamic.real = 1
print(dynamic.real, dynamic.other, getattr(dynamic, "absent", "default"))
for n in range(60):
    setattr(opened, "field" + str(n), n)
del opened.field3
print(len(vars(opened)), opened.field59, list(vars(opened))[:6])
attempt(lambda: setattr(int, "x", 1), lambda: None.missing)
attempt(lambda: delattr(slotted, "x"), lambda: delattr(slotted, "x"), lambda: delattr(opened, "y"))
Slotted.__setattr__ = lambda self, name, value: object.__setattr__(self, name, value)
attempt(lambda: setattr(slotted, "z", 1), lambda: delattr(slotted, "z"), lambda: setattr(slotted, "__dict__", {}))
