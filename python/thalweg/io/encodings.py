"""From a text file's bytes to its text."""

import codecs

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, with which it starts
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
#: How many of a file's first bytes `encoding_of` looks at.
SAMPLE_BYTES = 200


def encoding_of(data: bytes) -> str:
    """That of its byte order mark; else UTF-16 if it is full of zeros; else UTF-8."""
    start = data[:SAMPLE_BYTES]
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    if start.count(0) > len(start) / 3:
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8-sig"


def decode_text(data: bytes) -> str:
    """What is not valid UTF-8 is taken for Windows-1252, which Notepad and Excel call ANSI."""
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        if encoding == "utf-8-sig":
            data, encoding = data.removeprefix(codecs.BOM_UTF8), "cp1252"
        return data.decode(encoding, "replace")
