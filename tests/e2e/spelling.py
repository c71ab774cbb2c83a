"""Writes one value in the ways that people and their tools save JSON."""

import codecs
import json
from dataclasses import dataclass


class Vector(tuple):
    pass


class Color(int):
    pass


class Empty:
    """An empty table, which Lua writes as either kind."""

    def __init__(self, text):
        self.text = text


COLORS = {
    "hash": lambda color: f'"#{color:06x}"',
    "quoted_hex": lambda color: f'"0x{color:06X}"',
    "bare_hex": lambda color: f"0x{color:06X}",
    "integer": lambda color: str(int(color)),
    "fractions": lambda color: json.dumps([part / 255 for part in color.to_bytes(3, "big")]),
    "bytes": lambda color: json.dumps(list(color.to_bytes(3, "big"))),
}


@dataclass(frozen=True)
class Spelling:
    mark: bytes = b""
    encoding: str = "utf-8"
    newline: str = "\n"
    ending: bool = True
    reverse: bool = False
    escape: bool = False
    whole: str = "{}"
    by_hand: bool = False
    color: str = "hash"
    named_axes: bool = False
    lua: bool = False

    def text(self, value, gap=" "):
        if isinstance(value, Color):
            return COLORS[self.color](value)
        if isinstance(value, Empty):
            return {"{}": "[]", "[]": "{}"}[value.text] if self.lua else value.text
        if isinstance(value, Vector) and self.named_axes:
            value = dict(zip("xyz", value))
        if isinstance(value, dict):
            keys = reversed(value) if self.reverse else value
            return self.enclose("{", [f"{self.text(key)}: {self.text(value[key], gap)}" for key in keys], "}", gap)
        if isinstance(value, (list, tuple)):
            return self.enclose("[", [self.text(item, gap) for item in value], "]", " ")
        return self.whole.format(value) if type(value) is int else json.dumps(value, ensure_ascii=self.escape)

    def enclose(self, opening, items, closing, gap):
        return opening + f",{gap}".join(items) + (", /* é */" if self.by_hand and items else "") + closing

    def encode(self, lines):
        text = ("// a comment\n" if self.by_hand else "") + "\n".join(lines) + ("\n" if self.ending else "")
        return self.mark + text.replace("\n", self.newline).encode(self.encoding)

    def document(self, value):
        return self.encode([self.text(value, "\n")])

    def lines(self, values):
        return self.encode([self.text(value) for value in values])


PLAIN = Spelling()

# Each changes several things at once, so that few runs cover them all.
FOR_MESSAGES = [
    Spelling(mark=codecs.BOM_UTF8, newline="\r\n", whole="{}.0", color="quoted_hex", named_axes=True),
    Spelling(newline="\n\n \n", ending=False, reverse=True, escape=True, whole="{}e0", color="integer", lua=True),
]
FOR_FILES = FOR_MESSAGES + [
    Spelling(mark=codecs.BOM_UTF16_LE, encoding="utf-16-le", newline="\r\n", color="fractions"),
    Spelling(mark=codecs.BOM_UTF16_BE, encoding="utf-16-be", by_hand=True, color="bare_hex"),
    Spelling(encoding="utf-16-le", by_hand=True, newline="\r\n", color="bytes"),
]
