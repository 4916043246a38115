"""Text that is safe to show in a terminal."""

from splicesig.phrases import name_as_text

# Control characters but tab and newline, which can move the cursor or retitle the window; and those that reverse text.
_STEERING = (*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_SPELT_OUT = {code: chr(code).encode("unicode_escape").decode() for code in _STEERING}


def printable(text: str) -> str:
    """The text with each character that would steer a terminal spelt out, as in `\\x1b`."""
    return name_as_text(text).translate(_SPELT_OUT)
