"""One invalid source for each message, and where the error is placed."""

# fmt: off
SOURCES = (
    'return', 'yield', 'await x', 'def f(): await x', 'break', 'continue', 'nonlocal x', 'def f():\n nonlocal x',
    'def f(x):\n global x', 'def f(x):\n nonlocal x', 'def f():\n x=1\n global x', 'def f():\n print(x)\n global x',
    'def f():\n x:int\n global x', 'def f():\n x=1\n def g():\n  global x\n  nonlocal x', 'def f(a,a): pass',
    'def f(a=1,b): pass', 'def f(*): pass', 'def f(**k,a): pass', 'def f(*a,*b): pass', 'def f(/,a): pass',
    'def f(a,/,b,/): pass', 'def f(*a,/): pass', 'def f(*a=1): pass', 'def f(**a=1): pass', 'def f((a,b)): pass',
    'def f(a=): pass', 'def f(None): pass', 'def f: pass', 'def f() -> : pass', '*a', '*a = b', '*a,*b = c',
    'print(*a for a in b)', '{**a for a in b}', '(*a)', '(**a)', 'del *a', 'f(**a,*b)', 'f(a=1,b)', 'f(**a,b)',
    'f(a=1,a=2)', 'f(a.b=1)', 'f(True=1)', 'f(a=)', 'f(a for a in b, 1)', 'f(a=b for b in c)', 'f(*a=1)', 'f(**a=1)',
    'f(*)', '{1: *a}', '{1:}', '{1:2, 3}', '[x,y for x in z]', '*a += 1', '1=x', 'f()=1', 'a+b=1', 'None=1', '...=1',
    'f"{a}"=1', '(a,1)=x', '[a,f()]=x', '{a}=1', '{a:1}=1', '(x for x in y)=1', '[x for x in y]=1',
    'a if b else c=1', 'a<b=1', 'not a=1', 'def f(): yield=1', 'a,b+=1', '[a]+=1', 'f()+=1', 'None+=1', '1+=1',
    'del 1', 'del f()', 'del a+b', 'del None', 'import a as b.c', '(a,b):int', '[a]:int', 'f():int',
    '[x for x range(3)]', '(a.b:=1)', '(a[0]:=1)', '((a,b):=1)', '[i:=0 for i in x]', '[j for i in (j:=x)]',
    '[i for i in x if (j:=1) for j in y]', 'class A: [(j:=1) for i in x]', '(None:=1)', 'def f(a:(b:=1)): pass',
    'def f():\n x:(yield)', 'def f(): [(yield) for x in y]', 'def f(): ((yield) for x in y)',
    'def f(): {(yield):1 for x in y}', 'async def f(): yield from x', 'async def f():\n yield\n return 1',
    'def f(): [x async for x in y]', 'async for x in y: pass', 'async with x: pass', 'yield from x',
    'match x:\n case a: pass\n case b: pass', 'match x:\n case _: pass\n case 1: pass',
    'match x:\n case [a]|[b]: pass', 'match x:\n case [a,a]: pass', 'match x:\n case [*a,*b]: pass',
    'match x:\n case {1:a,1:b}: pass', 'match x:\n case {1:a,1.0:b}: pass', 'match x:\n case {1:a,True:b}: pass',
    'match x:\n case A(a=1,a=2): pass', 'match x:\n case A(a=1,2): pass', 'match x:\n case 1 as _: pass',
    'match x:\n case 1 as a.b: pass', 'match x:\n case 1+1: pass', 'match x:\n case 1j+1j: pass',
    'match x:\n case f"a": pass', 'match x:\ncase 1: pass', 'match x:\n case A(__debug__=1): pass',
    'def f[](): pass', 'def f[T,T](): pass', 'def f[T=int,U](): pass', 'def f[*T:int](): pass',
    'def f[**T:int](): pass', 'def f[T:(yield)](): pass', 'def f[T:(a:=1)](): pass', 'type A=(yield)',
    'type A=(a:=1)', 'type A=await x', 'class A[T]((yield)): pass', 'def f[T]():\n nonlocal T',
    'class A[__classdict__]: pass', 'type A=[(a:=1) for b in c]', 'from __future__ import x',
    'from __future__ import braces', 'x=1\nfrom __future__ import annotations', 'from __future__ import *',
    'def f():\n from a import *', 'from a import', 'from a import b,', 'import a from b', 'try: pass',
    'try: pass\nexcept: pass\nexcept A: pass', 'try: pass\nexcept* : pass',
    'try: pass\nexcept A: pass\nexcept* B: pass', 'def f():\n try: pass\n except* A: return',
    'try: pass\nexcept A,B as c: pass', 'try: pass\nexcept A as b.c: pass', 'if x: pass\nelse: pass\nelif y: pass',
    'del __debug__', '(', '[a)', 'a)', '{a:1', '"a', '"""a', 'f"a', 'f"{a"', 'f"{}"', 'f"{a!x}"', 'f"{a!}"', 'f"}"',
    'f"{lambda x:1}"', 't"a" "b"', 'b"é"', 'b"a" "b"', '01', '1_', '0x', '0b2', '0o8', '1jx', '€', 'a\\ b', 'a <> b',
    'print "a"', 'exec "a"', '(a b)', 'if x:\npass', 'def f():\nreturn', ' x', 'if x:\n  a\n b',
    'if x:\n\ta\n        b', 'a if b', 'a if b else', 'a[1', 'a + not b', 'a.__debug__+=1',
    'try: pass\nelse: pass\nfinally: pass', 'x + = 1',
)
# fmt: on

for source in SOURCES:
    try:
        compile(source + "\n", "<input>", "exec")
    except SyntaxError as error:
        print(ascii(source), type(error).__name__, error.lineno, error.offset, ascii(error.msg))
    else:
        print(ascii(source), "compiles")

# A bare `raise` may be followed by a semicolon.
try:
    exec("try: 1 / 0\nexcept Exception: print('caught'); raise; print('not reached')")
except ZeroDivisionError as error:
    print(error)
