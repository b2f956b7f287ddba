import _blake2
import _md5
import _sha1
import _sha2
import _sha3
import binascii

for make in _md5.md5, _sha1.sha1, _sha2.sha224, _sha2.sha512, _sha3.sha3_256, _blake2.blake2s:
    hasher = make(b"side")
    copy = hasher.copy()
    hasher.update(memoryview(b"winder"))
    print(hasher.name, hasher.block_size, hasher.digest_size, hasher.hexdigest()[:16], copy.digest()[:4])
print(_sha3.shake_128(b"a").hexdigest(5), _blake2.blake2b(b"a", digest_size=4, key=b"k", salt=b"s").hexdigest())

data = b"a=b \n\xff_."
for encode, decode in [
    (binascii.b2a_base64, binascii.a2b_base64),
    (binascii.b2a_uu, binascii.a2b_uu),
    (binascii.b2a_qp, binascii.a2b_qp),
    (binascii.hexlify, binascii.unhexlify),
]:
    print(encode(data), decode(encode(data)) == data)
print(binascii.crc32(data, 7), binascii.crc_hqx(data, 7))
for text in "YQ", "Y", "Y Q==":
    try:
        print(binascii.a2b_base64(text))
    except binascii.Error as error:
        print(error)
