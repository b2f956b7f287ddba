import marshal

for data in b"f\x031.5", b"f\x04-inf", b"x\x011\x04-2.5", b"I\xfe\xff\xff\xff\xff\xff\xff\x7f", b"f\x01x":
    try:
        print(marshal.loads(data))
    except ValueError:
        print("refused")
