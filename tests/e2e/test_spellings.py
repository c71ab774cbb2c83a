"""Every kind of file and message gives the same result however it is saved, or an error that names line and cause."""

import socket
import subprocess

from daemon import DaemonCase
from harness import DETCORDD
from spelling import FOR_FILES, FOR_MESSAGES, PLAIN, Color, Empty, Vector

NAME = "fumaça_爆発"
CATALOG = {"presets": Empty("{}"), "effects": {
    NAME: {"values": {"b": 1, "a": 2}, "timeline": Empty("[]"), "emitters": {
        "névoa": {"count": 5, "life": 1, "speed": [1, 2], "offset": Vector((1, 2, 3)), "color": Color(0xFF8040)},
        "ash": {"count": "a + b", "gravity": 9.8, "bursts": Empty("[]")}}},
    "m67": {"explosion": {"smoke": {"color": Color(0x204060)}, "dust": Empty("{}")}}}}
EVENTS = [{"op": "play", "id": 1, "effect": NAME, "at": Vector((1, 0, -2)), "values": Empty("{}"), "seed": 7},
          {"op": "wind", "id": 2, "velocity": Vector((3, 0, 1))},
          {"op": "play", "id": 3, "effect": "c4", "at": Vector((4, 0.5, 0)), "scale": 2, "tag": 9}]
ABSENT = {"direction": None, "delay": None, "variant": None}
QUARKS = {"metadata": {"quarksFormat": 3}, "materials": Empty("[]"), "object": {
    "type": "ParticleEmitter", "name": NAME, "position": Vector((1, 2, 3)), "ps": {
        "duration": 2, "shape": {"type": "cone", "radius": 1}, "emissionBursts": Empty("[]"),
        "startColor": {"type": "ConstantColor", "color": Color(0xFF8040)},
        "behaviors": [{"type": "ApplyForce", "direction": Vector((0, 1, 0)), "magnitude": 3}]}}}
TABLE = {"b": {"visualRadius": 1, "fireballs": 4, "smoke": {"count": 2, "color": Color(0x336699)}, "dust": Empty("{}")},
         NAME: {"visualRadius": 2, "fireballs": 8, "residualFires": Empty("[]")}}


class Spellings(DaemonCase):
    def save(self, data, name="pasta é 資料/файл.json"):
        path = self.dir / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        return path

    def assert_all_alike(self, result_of, spellings=tuple(FOR_FILES)):
        expected = result_of(PLAIN)
        for spelling in spellings:
            with self.subTest(spelling):
                self.assertEqual(result_of(spelling), expected)
        return expected

    def test_a_catalogue_bakes_to_the_same_bytes(self):
        def pack(spelling):
            self.detcord("bake", self.save(spelling.document(CATALOG)), "-o", "out.dcp")
            return (self.dir / "out.dcp").read_bytes()

        self.assertIn(NAME.encode(), self.assert_all_alike(pack))

    def test_a_script_records_the_same_bytes_in_any_order_of_lines(self):
        self.detcord("bake", self.save(PLAIN.document(CATALOG)), "-o", "out.dcp")

        def recording(spelling):
            lines = [{"t": index, **event} for index, event in enumerate(EVENTS)]
            if spelling.reverse:
                lines = [{**lines[2], **ABSENT}, lines[0], lines[1]]
            answers = self.detcord("sim", self.save(spelling.lines(lines)), "-o", "out.dcr", "--catalog", "out.dcp",
                                   "--seed", 1).stdout
            return answers, (self.dir / "out.dcr").read_bytes()

        self.assertIn('"crater"', self.assert_all_alike(recording)[0])

    def test_an_import_writes_the_same_catalogue(self):
        for content in QUARKS, TABLE:
            def catalog(spelling, content=content):
                self.detcord("import", self.save(spelling.document(content)), "-o", "out.json", "--strict")
                return (self.dir / "out.json").read_text()

            self.assertIn(NAME, self.assert_all_alike(catalog))

    def test_a_config_gives_the_same_daemon(self):
        catalog = self.save(PLAIN.document(CATALOG), "efeitos é.json")
        config = {"seed": 42, "catalog": [str(catalog)], "cap_count": 1, "http_origin": Empty("[]")}

        def answers(spelling):
            with self.start("--config", self.save(spelling.document(config))) as daemon, daemon.producer() as server:
                return [(ack["seed"], ack["cap"] < 1) for ack in (server.play(NAME), server.play(), server.play())]

        self.assertEqual([capped for _, capped in self.assert_all_alike(answers)], [False, False, True])

    def test_ingest_lines_get_the_same_answers(self):
        daemon = self.start("--catalog", self.save(PLAIN.document(CATALOG)))

        def answers(spelling):
            hello = {"op": "hello", "match": f"m{([PLAIN] + FOR_MESSAGES).index(spelling)}", "seed": 5}
            last = {**EVENTS[2], **(ABSENT if spelling.lua else {})}
            server = self.join(daemon)
            server.socket.sendall(spelling.lines([hello, *EVENTS[:2], last]))
            server.socket.shutdown(socket.SHUT_WR)
            return [{**answer, "tick": None} for answer in iter(server.read, None) if answer["op"] != "welcome"]

        found = self.assert_all_alike(answers, FOR_MESSAGES)
        self.assertEqual([answer["op"] for answer in found], ["ack", "ack", "ack", "crater", "blast_front"])

    def test_what_is_ambiguous_is_refused_with_line_and_cause(self):
        daemon = self.start()
        server = self.join(daemon)

        def from_command(*command):
            return lambda text: self.detcord(command[0], self.save(text, "f.json"), *command[1:], status=2).stderr

        def from_config(text):
            command = [DETCORDD, "--config", self.save(text, "f.json"), "--ingest", "127.0.0.1:0", "--listen",
                       "127.0.0.1:0", "--http", "off"]
            done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
            self.assertEqual(done.returncode, 2)
            return done.stderr

        def from_ingest(text):
            server.socket.sendall(text.replace(b"\n", b"") + b"\n")
            return server.answer()["message"]

        play = '"op": "play", "effect": "m67", "at": [0, 0, 0], %s}'
        for refusal, form, key in ((from_command("check"), '{"effects": {"m67": {"explosion": {\n%s}}}}', "radius"),
                                   (from_command("import", "-o", "o"), '{"a": {"visualRadius": 1,\n%s}}', "lethal"),
                                   (from_command("sim", "-o", "o"), '\n{"t": 0, ' + play, "scale"),
                                   (from_config, '{\n%s}', "cap_seconds"),
                                   (from_ingest, "{" + play, "scale")):
            for fault, cause in ((f'"{key}": 1, "{key}": 2', "duplicate key"), (f'"{key}": 1,5', "decimal comma"),
                                 (f'"{key.title()}": 1', f'did you mean "{key}"')):
                with self.subTest(form=form, fault=fault):
                    message = refusal((form % fault).encode())
                    self.assertIn(cause, message)
                    if refusal is not from_ingest:
                        self.assertIn("f.json:2:", message)
        self.assertEqual(server.play()["op"], "ack")
