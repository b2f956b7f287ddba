import pyexpat

DOCUMENT = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE r [<!ELEMENT r (a|b)*><!ATTLIST a k NMTOKENS " x  y "><!ENTITY e "<a/>&#233;">]>
<r xmlns="u" xmlns:p="v" p:q="1&lt;\n2">&e;<![CDATA[<]]><!--c--><?pi d?>\xe9\r\n</r>""".encode("latin-1")


def events(pieces):
    parser, seen = pyexpat.ParserCreate(namespace_separator="|"), []
    for name in "XmlDecl ElementDecl AttlistDecl EntityDecl StartElement EndElement CharacterData Comment".split():
        setattr(parser, name + "Handler", lambda *arguments: seen.append(arguments))
    for piece in pieces:
        parser.Parse(piece)
    parser.Parse(b"", True)
    return seen


print(*map(ascii, events([DOCUMENT])), sep="\n")
print(events([DOCUMENT]) == events(bytes([byte]) for byte in DOCUMENT))
for bad in "", "<a>\n</b>", "<a b='1' b='2'/>", "<a>&x;</a>", "<a/><b/>", "<p:a/>", "<a>\0</a>", "<a":
    try:
        events([bad])
    except pyexpat.ExpatError as error:
        print(error.code, error)
