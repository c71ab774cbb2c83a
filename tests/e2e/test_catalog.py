"""list, check, bake and schema, and the files that must agree with the parser."""

import json
import re
import unittest

from harness import ROOT, Case

PUFF = {"effects": {"puff": {"description": "A puff", "emitters": [{"name": "smoke", "count": 12}]}}}
PNG = b"\x89PNG\r\n\x1a\n" + b"pixels of the test"
TYPES = {"null": type(None), "boolean": bool, "string": str, "array": list, "object": dict}


def has_type(value, name):
    if name in TYPES:
        return isinstance(value, TYPES[name])
    return type(value) in (int, float) and (name == "number" or value == int(value))


def fits(value, schema, root):
    """The part of JSON Schema that ours uses."""
    if isinstance(schema, bool):
        return schema
    if "$ref" in schema:
        return fits(value, root["definitions"][schema["$ref"].split("/")[-1]], root)
    types = schema.get("type", [])
    if types and not any(has_type(value, name) for name in ([types] if isinstance(types, str) else types)):
        return False
    if value not in schema.get("enum", [value]) or fits(value, schema.get("not", False), root):
        return False
    if not any(fits(value, choice, root) for choice in schema.get("anyOf", [True])):
        return False
    if not all(fits(value, part, root) for part in schema.get("allOf", [])):
        return False
    if isinstance(value, dict):
        known, other = schema.get("properties", {}), schema.get("additionalProperties", True)
        return len(value) <= schema.get("maxProperties", len(value)) and all(
            fits(key, schema.get("propertyNames", True), root) and fits(item, known.get(key, other), root)
            for key, item in value.items())
    if isinstance(value, list):
        return schema.get("minItems", 0) <= len(value) <= schema.get("maxItems", len(value)) and all(
            fits(item, schema.get("items", True), root) for item in value)
    if isinstance(value, str):
        return re.search(schema.get("pattern", ""), value) is not None
    return not has_type(value, "number") or schema.get("minimum", value) <= value <= schema.get("maximum", value)


def read_hand_written(text):
    bare = re.sub(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', lambda found: found[1] or "", text, flags=re.S)
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])', lambda found: found[1] or "", bare))


def with_emitter(**fields):
    return {"effects": {"e": {"emitters": [{"count": 1, **fields}]}}}


class CatalogCase(Case):
    def write(self, catalog, name="mine.json"):
        path = self.dir / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(catalog, indent=1, ensure_ascii=False), encoding="utf-8")
        return name

    def listed(self, *arguments):
        return {effect["id"]: effect for effect in json.loads(self.detcord("list", "--json", *arguments).stdout)}


class Commands(CatalogCase):
    def test_list_shows_variants_values_and_cost(self):
        effects = self.listed()
        self.assertEqual(effects["m67"]["cost"], 214)
        self.assertEqual(effects["muzzle_flash"]["variants"], ["glock", "ak", "r870", "barrett"])
        self.assertEqual(effects["fire"]["values"]["rate"]["default"], 22)
        self.assertEqual(effects["m79_40mm"]["aliases"], ["vog_25"])
        plain = self.detcord("list", "m67").stdout.splitlines()
        self.assertEqual([line.split()[:2] for line in plain], [["effect", "cost"], ["m67", "214"]])

    def test_patches_apply_in_order(self):
        change = {"effects": {"m67": None, "puff": {"emitters": {"smoke": {"count": 30}}}}}
        effects = self.listed("--catalog", self.write(PUFF), "--catalog", self.write(change, "é/second.json"))
        self.assertEqual((effects["puff"]["cost"], effects["puff"]["description"]), (30, "A puff"))
        self.assertNotIn("m67", effects)

    def test_check_names_the_file_line_path_and_nearest_name(self):
        (self.dir / "bad.json").write_text('{"effects": {"puff": {"emitters": [\n  {"count": 1, "colour": "#fff"}]}}}')
        self.assertIn('bad.json:2:16: effects.puff.emitters[0]: no field "colour"; did you mean "color"?',
                      self.detcord("check", "bad.json", status=2).stderr)

    def test_a_budget_is_a_warning_unless_strict(self):
        def heavy(extra):
            lights = [{"light": 5}] * (4 + extra) + [{"light": {"kind": "fire"}}] * (2 + extra)
            emitters = [{"count": 400 + extra}, {"count": 40 + extra, "pool": "debris"}]
            return self.write({"effects": {"heavy": {"emitters": emitters, "timeline": lights}}})

        self.assertIn("1 effect checked, 0 warnings", self.detcord("check", heavy(0), "--strict").stdout)
        said = self.detcord("check", heavy(1)).stdout
        for overrun in "401 particles", "41 debris", "5 blast lights", "3 fire lights":
            self.assertIn(f"warning: heavy: {overrun}", said)
        self.detcord("check", heavy(1), "--strict", status=1)

    def test_a_baked_pack_stands_in_for_its_files(self):
        self.detcord("bake", self.write(PUFF), "--alone", "-o", "game.dcp")
        self.assertEqual(self.listed("--catalog", "game.dcp"), {"puff": self.listed("--catalog", "mine.json")["puff"]})
        self.assertIn("cannot be mixed", self.detcord("check", "game.dcp", status=2).stderr)
        (self.dir / "cut.dcp").write_bytes((self.dir / "game.dcp").read_bytes()[:-9])
        self.assertIn("cut.dcp", self.detcord("list", "--catalog", "cut.dcp", status=2).stderr)

    def test_a_failed_bake_leaves_the_files_alone(self):
        (self.dir / "game.dcp").write_text("the old one")
        self.detcord("bake", self.write(with_emitter(life=-1)), "-o", "game.dcp", status=2)
        self.assertEqual((self.dir / "game.dcp").read_text(), "the old one")
        self.detcord("bake", self.write(PUFF), "-o", "./mine.json", status=2)
        self.assertEqual(json.loads((self.dir / "mine.json").read_text()), PUFF)

    def test_files_as_people_save_them_bake_alike(self):
        text = json.dumps({"effects": {"faísca": {"emitters": [{"count": 3, "color": "#ff8000"}]}}},
                          indent=1, ensure_ascii=False)
        hand_written = "// mine\n\n" + text.replace('"#ff8000"', "0xFF8000,").replace("3", "3e0")
        packs = set()
        for data in (text.encode(), text.encode("utf-8-sig"), text.replace("\n", "\r\n").encode("utf-16"),
                     hand_written.encode()):
            (self.dir / "in.json").write_bytes(data)
            self.detcord("bake", "in.json", "--alone", "-o", "out.dcp")
            packs.add((self.dir / "out.dcp").read_bytes())
        self.assertEqual(len(packs), 1)

    def test_an_image_beside_the_catalogue_goes_into_the_pack(self):
        for catalog in with_emitter(texture="art.png"), {"textures": {"t": "art.png"}, **with_emitter(texture="t")}:
            name = self.write(catalog, "fx/mine.json")
            (self.dir / "fx/art.png").write_bytes(PNG)
            self.detcord("bake", name, "--alone", "-o", "game.dcp")
            self.assertIn(PNG, (self.dir / "game.dcp").read_bytes())

    def test_a_path_never_leaves_the_catalogues_folder(self):
        (self.dir / "outside.png").write_bytes(PNG)
        (self.dir / "fx").mkdir()
        (self.dir / "fx/link.png").symlink_to("../outside.png")
        for path in "../outside.png", "..\\outside.png", str(self.dir / "outside.png"), "link.png":
            name = self.write(with_emitter(texture=path), "fx/mine.json")
            self.assertIn("outside the catalogue's folder", self.detcord("check", name, "--alone", status=2).stderr)
        name = self.write(with_emitter(texture="mine.json"), "fx/mine.json")
        self.assertIn("neither a PNG nor a JPEG", self.detcord("check", name, "--alone", status=2).stderr)


class Schema(CatalogCase):
    schema = json.loads((ROOT / "config/catalog.schema.json").read_text())
    manual = (ROOT / "docs/effects.md").read_text(encoding="utf-8")
    built_in = {path.name: read_hand_written(path.read_text(encoding="utf-8"))
                for path in (ROOT / "config/catalog").glob("*.json")}

    def test_the_schema_and_the_reference_are_what_the_parsers_tables_give(self):
        self.assertTrue(json.loads(self.detcord("schema").stdout) == self.schema,
                        "run: detcord schema > config/catalog.schema.json")
        self.assertTrue(self.manual.endswith(self.detcord("schema", "--markdown").stdout),
                        "end docs/effects.md with the output of: detcord schema --markdown")

    def test_the_built_in_files_fit_the_schema_and_name_nothing_twice(self):
        for name, catalog in self.built_in.items():
            self.assertTrue(fits(catalog, self.schema, self.schema), name)
        for section in "effects", "parts", "presets", "meshes":
            names = [name for catalog in self.built_in.values() for name in catalog.get(section, {})]
            self.assertEqual(sorted(names), sorted(set(names)))

    def test_the_manuals_example_fits_and_bakes(self):
        example = json.loads(re.search(r"```json\n(.*?)```", self.manual, re.S)[1])
        self.assertTrue(fits(example, self.schema, self.schema))
        self.detcord("check", self.write(example), "--strict")

    def test_the_schema_and_the_parser_agree_on_good_and_bad_fields(self):
        good = [{"shape": "sphere"}, {"force": {"y": 2}}, {"life": [1, "2 * scale"]}, {"drag": 60}, {"ground": []},
                {"bursts": [3, {"at": 0.5}]}, {"draw": {"mesh": "rock", "tilt": [0, 90]}}, {"size": None}]
        bad = [{"shape": "ball"}, {"force": {"w": 2}}, {"life": [1, 2, 3]}, {"drag": 61}, {"lifetime": 1},
               {"bursts": [{"time": 1}]}, {"blend": 3}, {"cycles": 1.5}, {"offset": 4}]
        for fields in good + bad:
            with self.subTest(fields):
                self.assertEqual(fits(with_emitter(**fields), self.schema, self.schema), fields in good)
                self.detcord("check", self.write(with_emitter(**fields)), "--alone", status=0 if fields in good else 2)

    def test_every_field_of_an_explosion_is_a_parameter_of_its_part(self):
        parameters = self.built_in["blast.json"]["parts"]["explosion"]["parameters"]

        def fields(table):
            return self.schema["definitions"][table]["anyOf"][-1]["properties"]

        for name in fields("explosion"):
            self.assertIn(name, parameters)
            if isinstance(parameters[name], dict):
                self.assertLessEqual(set(fields(f"explosion.{name}")), set(parameters[name]))


if __name__ == "__main__":
    unittest.main()
