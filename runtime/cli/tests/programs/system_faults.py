import faulthandler
import posix

reader, writer = posix.pipe()
faulthandler.dump_traceback(writer, all_threads=False)
heading, frame = posix.read(reader, 999).splitlines()
print(heading, frame.rpartition(b",")[2])
faulthandler.dump_traceback_later(0.001, file=writer)
print(posix.read(reader, 25), faulthandler.is_enabled())
faulthandler.enable(writer)
print(faulthandler.is_enabled(), faulthandler.disable(), faulthandler.disable())
