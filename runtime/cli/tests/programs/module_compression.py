import _bz2
import _lzma
import zlib

data = b"sidewinder " * 3000
for compressor, decompressor in [
    (zlib.compressobj(wbits=31), zlib._ZlibDecompressor(31)),
    (_bz2.BZ2Compressor(1), _bz2.BZ2Decompressor()),
    (_lzma.LZMACompressor(preset=0), _lzma.LZMADecompressor()),
]:
    packed = compressor.compress(data) + compressor.flush()
    first = decompressor.decompress(packed + b"tail", max_length=10)
    print(len(packed) < 300, first, decompressor.needs_input, decompressor.eof)
    print(first + decompressor.decompress(b"") == data, decompressor.eof, decompressor.unused_data)

print(zlib.decompress(bytes.fromhex("789c4b4c4a0600024d0127")), zlib.adler32(b"abc"))
print(_lzma._encode_filter_properties({"id": _lzma.FILTER_LZMA1}), _lzma._decode_filter_properties(3, b"\x03"))
for bad in zlib.decompress, _bz2.BZ2Decompressor().decompress, _lzma.LZMADecompressor().decompress:
    try:
        bad(b"this is no stream")
    except (zlib.error, OSError, _lzma.LZMAError) as error:
        print(type(error).__name__, error)
