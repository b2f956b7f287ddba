from _support import attempt

name = "global"


def layers():
    name = "enclosing"

    def reads():
        return lambda: name

    def writes():
        nonlocal name
        name += "!"

    def skips():
        global name
        return name

    class Inner:
        seen = name
        other = "class"

        def method(self):
            return name

    writes()
    return reads()(), skips(), Inner.seen, Inner().method(), reads.__qualname__


def unbound(flag):
    if flag:
        name = "local"
    return name


def deleted(value):
    del value
    return value


def early_closure():
    (lambda: late)()
    late = 1


def handler_name():
    try:
        raise ValueError
    except ValueError as error:
        pass
    return error


def evaluation_order():
    x = 1
    return x + (x := 10) + x, [x, (x := 2), x]


class Private:
    __secret = 1

    def peek(self):
        return self.__secret


attempt(layers, lambda: unbound(True), lambda: unbound(False), lambda: deleted(1), early_closure, handler_name)
attempt(evaluation_order, lambda: undefined, Private().peek, lambda: Private._Private__secret)
