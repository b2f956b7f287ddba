"""A name that only a finalizer can still reach is the same name as one that is compiled later."""

import gc

SOURCE = """
class Holder:
    def __init__(self):
        self.handle_{n} = {n}

    def __del__(self):
        print(self.handle_{n})

holder = Holder()
{ageing}
"""
for n, ageing in enumerate(["", "import gc; gc.collect()"]):
    exec(SOURCE.format(n=n, ageing=ageing), {})
    gc.collect()
