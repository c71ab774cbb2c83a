"""Holds the libraries to abi.txt: every export, prototype, struct layout and constant.

A released line must stay for good. After adding to the API, run `python3 tests/package/test_abi.py --update`.
"""

import json
import platform
import re
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
from harness import BUILD, INCLUDE_FLAGS, PUBLIC_HEADERS  # noqa: E402

LIST = Path(__file__).with_name("abi.txt")
LIBRARIES = sorted((BUILD / "lib").glob("libdetcord*.so"))
ALL_HEADERS = "".join(f'#include "detcord/{header.name}"\n' for header in PUBLIC_HEADERS)


def output(*command, source=None):
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout


def clang(*flags):
    return output("clang", *INCLUDE_FLAGS, *flags, "-x", "c", "-", source=ALL_HEADERS)


def exports(library):
    return {line.split()[-1] for line in output("nm", "-D", "--defined-only", library).splitlines()}


def declarations():
    tree = json.loads(clang("-fsyntax-only", "-Xclang", "-ast-dump=json"))
    for node in tree["inner"]:
        if node["kind"] in ("FunctionDecl", "TypedefDecl") and node["name"].startswith("dc_"):
            if "(" in node["type"]["qualType"]:
                yield node["kind"], node["name"], node["type"]["qualType"]
        elif node["kind"] == "EnumDecl":
            value = -1
            for constant in node["inner"]:
                given = [part for part in constant.get("inner", []) if part["kind"].endswith("Expr")]
                while given and "value" not in given[0]:
                    given = given[0]["inner"]
                value = int(given[0]["value"]) if given else value + 1
                yield node["kind"], constant["name"], value


def layouts():
    dump = clang("-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete")
    for name, body in re.findall(r"\| struct (dc_\w+)\n(.*?sizeof=\d+)", dump, re.S):
        for offset, field in re.findall(r"^ *(\d+) \|   (\S.*)", body, re.M):
            if not field.endswith(" reserved"):
                yield f"struct {name} {offset} {field}"
        yield f"struct {name} {body[body.rindex('sizeof'):]}"


def describe():
    lines = set(layouts())
    lines |= {f"{kind.removesuffix('Decl').lower()} {name} {what}" for kind, name, what in declarations()}
    lines |= set(re.findall(r"^#(define DC_(?!API|VERSION)\w+ .*)", clang("-E", "-dM"), re.M))
    holders = {}
    for library in LIBRARIES:
        for name in exports(library):
            holders.setdefault(name, []).append(library.stem)
    return sorted(lines | {f"export {name} {' '.join(libraries)}" for name, libraries in holders.items()})


class Abi(unittest.TestCase):
    @unittest.skipUnless(platform.architecture()[0] == "64bit", "skipped: the list is for 64-bit platforms")
    def test_the_interface_is_the_committed_one(self):
        found, listed = set(describe()), set(LIST.read_text().splitlines())
        self.assertEqual(sorted(listed - found), [], "this breaks programs built against the last release")
        self.assertEqual(sorted(found - listed), [], "new in the interface: run test_abi.py --update")

    def test_libraries_have_a_soname_and_export_exactly_what_the_headers_declare(self):
        self.assertEqual(len(LIBRARIES), 4)
        for library in LIBRARIES:
            self.assertIn(f"soname: [{library.name}.1]", output("readelf", "-d", library))
        declared = {name for kind, name, _ in declarations() if kind == "FunctionDecl"}
        self.assertEqual(set().union(*map(exports, LIBRARIES)), declared)

    def test_static_libraries_define_only_dc_names(self):
        for library in LIBRARIES:
            symbols = output("nm", "-g", "--defined-only", library.with_suffix(".a"))
            names = re.findall(r"^\w+ [A-Z] (\S+)", symbols, re.M)
            self.assertGreater(len(names), 100)
            self.assertEqual([name for name in names if not name.startswith("dc_")], [])

    def test_each_header_stands_alone_in_strict_c_and_cpp(self):
        for header in PUBLIC_HEADERS:
            for language in (["gcc", "-std=c99", "-x", "c"], ["g++", "-std=c++11", "-x", "c++"]):
                command = [*language, "-pedantic", "-Wall", "-Werror", "-fsyntax-only", *INCLUDE_FLAGS, header]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__" and sys.argv[1:] == ["--update"]:
    LIST.write_text("".join(line + "\n" for line in describe()))
