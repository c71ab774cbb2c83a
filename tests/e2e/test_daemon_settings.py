"""detcordd's flags and config file, starting and stopping."""

import json
import os
import re
import signal
import socket
import subprocess

from daemon import PATIENCE, DaemonCase, Producer, wait_for
from harness import DETCORDD, ROOT

FREE_PORTS = ["--ingest", "127.0.0.1:0", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]


class Settings(DaemonCase):
    def detcordd(self, *arguments, status=0, env=None):
        done = subprocess.run([DETCORDD, *map(str, arguments)], cwd=self.dir, capture_output=True, text=True,
                              timeout=PATIENCE, check=False, env={**os.environ, **(env or {})})
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def test_the_committed_schema_and_defaults_are_the_programs(self):
        self.assertEqual(self.detcordd("--print-schema"), (ROOT / "config/detcordd.schema.json").read_text())
        self.assertEqual(self.detcordd("--print-defaults"), (ROOT / "config/detcordd.json").read_text())
        self.detcordd("--config", ROOT / "config/detcordd.json", "--check")

    def test_the_defaults_are_loopback_and_the_documented_figures(self):
        defaults = json.loads(self.detcordd("--print-defaults"))
        expected = {"ingest": ["127.0.0.1:7440"], "listen": "127.0.0.1:7441", "http": "127.0.0.1:7442", "lan": False,
                    "record": None, "cap_count": 6, "cap_seconds": 4, "cap_distance": 40, "cap_scale": 0.3,
                    "max_marks": 1024, "lag_seconds": 0.05}
        self.assertEqual({key: defaults[key] for key in expected}, expected)

    def test_every_setting_is_in_the_help_and_the_manual(self):
        help_text = self.detcordd("--help").replace("[no-]", "")
        manual = (ROOT / "docs/daemon.md").read_text().replace("--no-", "--")
        for key in json.loads(self.detcordd("--print-schema"))["properties"].keys() - {"$schema"}:
            self.assertIn("--" + key.replace("_", "-"), help_text)
            self.assertIn("--" + key.replace("_", "-"), manual)

    def test_the_parser_refuses_what_the_schema_does(self):
        for key, rule in json.loads(self.detcordd("--print-schema"))["properties"].items():
            for value in [rule["minimum"] - 1, rule["maximum"] + 1] if "maximum" in rule else []:
                (self.dir / "c.json").write_text(json.dumps({key: value}))
                self.assertIn(key, self.detcordd("--config", "c.json", "--check", status=2))

    def test_bad_flags_are_named(self):
        cases = {("--recrod", "x"): "did you mean --record", ("--seed",): "--seed needs", ("--seed", "x"): "--seed",
                 ("--listen", "7441"): "HOST:PORT", ("--listen", "127.0.0.1:70000"): "65535",
                 ("--listen", "[::1]:0"): "IPv4", ("--lod", "labb"): "lab", ("--lod-scales", "1,2"): "4 numbers",
                 ("--lod-distances", "40,15,80"): "must rise", ("--max-clients", "0"): "--max-clients",
                 ("--ingest", "unix:" + "x" * 108): "107", ("--config", "none.json"): "none.json",
                 ("--catalog", "none.json"): "none.json", ("stray",): "--help"}
        for arguments, expected in cases.items():
            self.assertIn(expected, self.detcordd(*arguments, "--check", status=2), arguments)

    def test_a_config_error_has_its_place_and_the_nearest_name(self):
        (self.dir / "c.json").write_text('{\n  "max_clinets": 4\n}')
        self.assertRegex(self.detcordd("--config", "c.json", "--check", status=2), r"c\.json:2:3.*max_clients")

    def test_flags_win_over_a_hand_written_utf16_config_whose_paths_start_at_its_folder(self):
        text = '{ // ours\r\n "seed": 1e1, "record": "grabación", "max_matches": 1.0, "lod": null,\r\n}'
        (self.dir / "c.json").write_text(text, encoding="utf-16")
        daemon = self.start("--max-matches=2", "--config", self.dir / "c.json")
        self.assertEqual(self.join(daemon, match="second").welcome["seed"], 10)
        self.assertTrue((self.dir / "grabación/second.dcr").exists())

    def test_the_cap_is_configurable(self):
        server = self.join(self.start("--cap-count", 2, "--cap-scale", 0.5, "--cap-seconds", 120))
        self.assertEqual([server.play()["cap"] for _ in range(3)], [1, 1, 0.5])

    def test_the_lod_figures_reach_the_recording(self):
        daemon = self.start("--record", self.dir, "--lod-distances", "100,200,300", "--lod-scales", "1,0.5,0.2,0.1")
        tick = self.join(daemon).play()["tick"]
        daemon.stop()
        for camera, pieces in (("90,0,0", 150), ("110,0,0", 75)):
            dump = self.detcord("dump", "default.dcr", "--tick", tick, "--camera", camera).stdout
            self.assertEqual(len(re.findall(r'"emitter": ?"shrapnel"', dump)), pieces)

    def test_other_addresses_need_a_token(self):
        for flag in ("--ingest", "--http"):
            self.assertIn("needs a token", self.detcordd(flag, "0.0.0.0:0", "--check", status=2))
            self.detcordd(flag, "0.0.0.0:0", "--check", env={"DETCORD_TOKEN": "x"})

    def test_an_empty_secret_is_an_error_and_none_is_taken_from_the_command_line(self):
        self.assertIn("DETCORD_TOKEN", self.detcordd("--check", status=2, env={"DETCORD_TOKEN": " "}))
        complaint = self.detcordd("--token=sesame", "--check", status=2)
        self.assertIn("--token-file", complaint)
        self.assertNotIn("sesame", complaint)

    def test_a_taken_port_is_named_and_nothing_is_recorded(self):
        first = self.start()
        for flag, address in (("--ingest", first.ingest), ("--listen", first.listen), ("--http", first.http)):
            self.assertIn(address, self.detcordd(*FREE_PORTS, flag, address, "--record", "r", status=3))
        self.assertEqual(list((self.dir / "r").iterdir()), [])

    def test_two_daemons_cannot_share_a_recording_folder(self):
        self.start("--record", self.dir)
        self.assertIn("another detcordd", self.detcordd(*FREE_PORTS, "--record", self.dir, status=3))

    def test_a_unix_socket_is_taken_over_after_a_crash_but_never_from_the_living(self):
        address = f"unix:{self.dir}/in.sock"
        first = self.start(ingest=address)
        self.assertIn("another detcordd", self.detcordd(*FREE_PORTS, "--ingest", address, status=3))
        self.assertEqual(self.join(first).play()["handle"], 1)
        first.kill()
        second = self.start(ingest=address)
        self.assertEqual(self.join(second).play()["handle"], 1)
        second.stop()
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_a_unix_path_that_is_something_else_is_left_alone(self):
        (self.dir / "notes").write_text("mine")
        self.assertIn("not a socket", self.detcordd(*FREE_PORTS, "--ingest", "unix:notes", status=3))
        self.assertEqual((self.dir / "notes").read_text(), "mine")
        self.assertIn("No such file", self.detcordd(*FREE_PORTS, "--ingest", "unix:none/in.sock", status=3))
        other = self.keep(socket.socket(socket.AF_UNIX))
        other.bind(str(self.dir / "other"))
        other.listen()
        self.assertIn("another program", self.detcordd(*FREE_PORTS, "--ingest", "unix:other", status=3))

    def test_tcp_and_unix_producers_share_a_match(self):
        daemon = self.start("--ingest", f"unix:{self.dir}/in.sock", http="off")
        self.assertEqual(self.join(daemon).play()["handle"], 1)
        self.assertEqual(self.keep(Producer(f"unix:{self.dir}/in.sock")).play()["handle"], 2)

    def test_json_logs_name_the_bound_addresses_and_sigint_exits_cleanly(self):
        daemon = self.start("--log-json")
        self.join(daemon, match='a"b', producer="x\ny")
        daemon.stop(signal.SIGINT)
        lines = [json.loads(line) for line in daemon.log().splitlines()]
        self.assertIn('a"b', [line.get("match") for line in lines])
        for address in (daemon.ingest, daemon.listen, daemon.http):
            self.assertTrue(any(address in line["message"] and line["level"] == "info" for line in lines))

    def test_the_log_level_holds_back_lesser_lines(self):
        daemon = self.start("--log-level", "warn")
        self.join(daemon, match="a").play()
        daemon.stop()
        self.assertEqual(daemon.log(), "")

    def test_a_log_that_nobody_reads_does_not_stall_the_daemon(self):
        ready = self.dir / "ready"
        with subprocess.Popen([DETCORDD, *FREE_PORTS, "--ready-file", ready, "--log-level", "debug"],
                              stderr=subprocess.PIPE) as process:
            try:
                wait_for(ready.exists)
                server = self.keep(Producer(json.loads(ready.read_text())["ingest"]))
                server.send(*[{"op": "nonsense"}] * 3000)  # a line each: several times what a pipe holds
                self.assertEqual({server.read()["code"] for _ in range(3000)}, {"unknown_op"})
            finally:
                process.kill()

    def test_sighup_gives_new_matches_the_new_catalogue_and_a_bad_file_keeps_the_old(self):
        patch = self.dir / "patch.json"
        patch.write_text("{}")
        daemon = self.start("--catalog", patch)
        old = self.join(daemon, match="old")
        patch.write_text('{"effects": {"m67": {"explosion": {"lethal": 4}}}}')
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_for_log("reloaded the catalogue")
        patch.write_text('{"effects": {')
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_for_log("keeping the old catalogue: " + str(patch))
        for server, lethal in ((old, 5), (self.join(daemon, match="new"), 4)):
            server.play()
            self.assertEqual(server.wait_for_requests(2)[1]["lethal"], lethal)
        self.assertEqual(daemon.metric("detcord_catalog_reload_failures_total"), 1)
