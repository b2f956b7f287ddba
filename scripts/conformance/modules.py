"""The test modules that count, without their `test_` prefix."""

LANGUAGE = """
    asyncgen augassign baseexception binop bool builtin bytes call class compare complex contains coroutines
    decorators descr descrtut dict dictcomps dictviews dynamic enumerate exception_group exception_hierarchy
    exception_variations exceptions except_star extcall float flufl format frame fstring funcattrs future generators
    genericalias genericclass genexps global grammar hash index int int_literal isinstance iter iterlen keywordonlyarg
    list listcomps long memoryview metaclass module named_expressions numeric_tower opcodes patma positional_only_arg
    pow print property raise range richcmp scope set setcomps slice sort source_encoding string_literals subclassinit
    super syntax sys_setprofile sys_settrace tuple type_annotations typechecks types unary unicode unicode_identifiers
    unpack unpack_ex with yield_from
""".split()

LIBRARY = """
    collections deque defaultdict ordered_dict itertools functools operator heapq bisect array struct math cmath
    random statistics fractions decimal datetime time re string textwrap unicodedata codecs codeccallbacks json csv
    pickle copy pprint binascii base64 hashlib uuid zlib gzip bz2 lzma zipfile xml_etree minidom sax pyexpat abc
    dataclasses enum typing contextlib contextlib_async context weakref weakset gc warnings traceback inspect tokenize
    ast marshal importlib argparse logging unittest doctest pdb faulthandler timeit atexit sys io fileio memoryio os
    posix pathlib shutil tempfile glob signal subprocess select selectors socket asyncio threading threading_local
    thread queue concurrent_futures multiprocessing_fork mmap cmd_line
""".split()

GROUPS = {"language and builtin types": LANGUAGE, "library": LIBRARY}
