"""The built-in catalogue: everything is there, shows something, and keeps to its particulars."""

import json
import math
from collections import Counter

from harness import Case, json_lines

GROUPS = {
    "creatures": "blood_hit headshot dismember bloater_cloud screamer_shriek corpse_decay reanimation eyes_in_fog",
    "weapons": "muzzle_flash impact impact_concrete impact_metal impact_wood impact_glass impact_flesh impact_water "
               "penetration casings_and_magazine molotov_throw grenade explosive_barrel smoke_screen",
    "first_person": "viewmodel_muzzle_flash weapon_smoke_puff launcher_backblast flame_jet",
    "destruction": "shopfront_glass door_stages building_collapse block_wall metal_door iron_railing wooden_fence "
                   "hit_point_breakage pressure_cylinders stage_crack breach_dust collapse_dust rebar_expose "
                   "glass_burst",
    "world": "fire building_fire campfire rain_and_puddles snow fog_and_ash headlights_in_rain",
    "vehicles": "scraping_sparks engine_smoke fuel_leak car_explosion windshield vehicle_fire vehicle_exhaust "
                "vehicle_leak vehicle_leak_ignited",
    "screen": "damage_and_bite infection_phases panic bloater_blindness cough_and_breath",
    "sprites": "flame smoke sparks dust shards splinters chips fibers leaves drips ash steam flash foam",
}
VARIANTS = {
    "blood_hit": ["fresh", "recent", "old", "decrepit"],
    "muzzle_flash": ["glock", "ak", "r870", "barrett"],
    "impact": ["concrete", "metal", "wood", "glass", "flesh", "water"],
    "pressure_cylinders": ["extinguisher", "oxygen"],
    "rain_and_puddles": ["drizzle", "rain", "storm"],
}
EFFECTS = " ".join(GROUPS.values()).split()
SPRITES = GROUPS["sprites"].split()
LAYERS = "flash,fire,shock,smoke,shrapnel,mark"


def play(effect, **fields):
    return {"t": 0, "op": "play", "effect": effect, "at": [0, 1, 0], "seed": 1, **fields}


def census(particles):
    return Counter(particle["emitter"] for particle in particles)


class BuiltIn(Case):
    def listed(self):
        return {effect["id"]: effect for effect in json.loads(self.detcord("list", "--json").stdout)}

    def record(self, *events):
        """Returns the answers. The bookmark keeps the recording going for effects that never end."""
        (self.dir / "match.dcr").unlink(missing_ok=True)
        script = self.write_script([*events, {"t": 10, "op": "bookmark", "text": "end"}])
        return json_lines(self.detcord("sim", script, "-o", "match.dcr", "--seed", 1).stdout)

    def dump(self, tick, *view):
        view = view or ("--profile", "unlimited")
        return json_lines(self.detcord("dump", "match.dcr", "--tick", tick, *view).stdout)

    def test_every_effect_is_there_with_its_group_variants_and_own_words(self):
        listed = self.listed()
        for group, names in GROUPS.items():
            for name in names.split():
                self.assertEqual((listed[name]["group"], listed[name]["variants"]), (group, VARIANTS.get(name, [])))
        for text in ("title", "description"):
            texts = {effect[text] for effect in listed.values()} - {""}
            self.assertEqual(len(texts), len(listed), text)
            self.assertNotIn("\n", "".join(texts))

    def test_each_stays_within_600_particles_and_20_seconds(self):
        listed = self.listed()
        for name in EFFECTS:
            self.assertLessEqual(listed[name]["cost"], 4600 if name == "rain_and_puddles" else 600, name)
            self.assertLessEqual(listed[name]["duration"] or 0, 20, name)

    def test_every_effect_and_variant_shows_and_no_two_variants_are_only_recoloured(self):
        plays = [(name, variant) for name in EFFECTS for variant in VARIANTS.get(name, [0])]
        self.record(*(play(name, variant=variant, at=[50 * i, 1, 0]) for i, (name, variant) in enumerate(plays)))
        seen = {key: Counter() for key in plays}
        for tick in (1, 20, 170):
            for particle in self.dump(tick):
                if particle["size"] > 0 and particle["color"][3] > 0.02:
                    seen[plays[particle["handle"] - 1]][particle["emitter"]] += 1
        self.assertEqual([key for key in plays if not seen[key]], [])
        for name, variants in VARIANTS.items():
            self.assertEqual(len({frozenset(seen[name, variant].items()) for variant in variants}), len(variants), name)

    def test_the_viewmodel_flash_lasts_55_ms_and_leaves_six_smoke_spheres(self):
        self.record(play("viewmodel_muzzle_flash"))
        petals = {f"petal_{side}": 1 for side in ("up", "down", "left", "right")}
        ticks = round(0.055 * 60)
        self.assertEqual(census(self.dump(ticks - 1)), {"cone": 1, "core": 1, "smoke": 6, **petals})
        self.assertEqual(census(self.dump(ticks)), {"smoke": 6})

    def test_first_person_effects_go_along_x_or_the_direction(self):
        names = GROUPS["first_person"].split()
        for aim, axis in (({}, 0), ({"direction": [0, 0, 1]}, 2)):
            self.record(*(play(name, at=[0, 0, 0], floor=-50, **aim) for name in names))
            particles = self.dump(12)
            for name in names:
                middle = [sum(p["at"][i] for p in particles if p["effect"] == name) for i in range(3)]
                forwards = -1 if name == "launcher_backblast" else 1
                self.assertGreater(forwards * middle[axis] / math.hypot(*middle), 0.9, name)

    def test_a_smoke_screen_is_the_same_for_every_viewer(self):
        self.record(play("smoke_screen"))
        whole = self.dump(420)
        self.assertGreater(len(whole), 50)
        self.assertEqual(self.dump(420, "--profile", "low", "--camera", "500,2,0", "--reduced", "--layers-off", LAYERS),
                         whole)

    def test_a_leak_is_only_a_pool_and_drips(self):
        answers = self.record(play("vehicle_leak", at=[0, 0, 0]))
        self.assertEqual({answer["op"] for answer in answers}, {"ack"})
        for tick in (120, 450):
            self.assertEqual(set(census(self.dump(tick))), {"leak.drips", "leak.pool", "leak.runnel", "sheen"})

    def test_an_ignited_leak_burns_towards_the_tank_and_blows_at_7_2_s(self):
        answers = self.record(play("vehicle_leak_ignited", at=[0, 0, 0]))
        self.assertEqual([(answer["op"], answer["tick"]) for answer in answers if answer["op"] != "ack"],
                         [("blast_front", 432), ("ignite", 432)])
        early, late = ([abs(p["at"][0]) for p in self.dump(tick) if p["emitter"] == "front"] for tick in (170, 295))
        self.assertGreater(min(early), max(late) + 1)
        self.assertEqual([census(self.dump(tick))["blast.fireball"] for tick in (431, 432)], [0, 36])

    def test_rain_is_weather_of_up_to_4000_drops(self):
        self.record(*(play("rain_and_puddles", variant=name, floor=-50) for name in VARIANTS["rain_and_puddles"]))
        particles = self.dump(60, "--profile", "low", "--camera", "900,0,0")
        self.assertEqual({particle["kind"] for particle in particles}, {"weather"})
        drops = [particle for particle in particles if particle["emitter"] == "drops"]
        drizzle, rain, storm = (sum(drop["handle"] == handle for drop in drops) for handle in (1, 2, 3))
        self.assertTrue(0 < drizzle < rain < storm == 4000, (drizzle, rain, storm))
        self.assertTrue(all(abs(drop["at"][0] - 900) < 30 and drop["velocity"][1] < 0 for drop in drops))

    def test_a_sprite_kind_with_count_1_and_spread_0_throws_one_straight(self):
        single = {"count": 1, "speed": 30, "spread": 0}
        self.record(*(play(name, direction=[1, 0, 0], values=single) for name in SPRITES))
        particles = self.dump(0)
        self.assertCountEqual([particle["effect"] for particle in particles], SPRITES)
        for particle in particles:
            self.assertLess(math.dist(particle["velocity"], (30, 0, 0)), 0.01, particle["effect"])

    def test_a_sprite_kind_throws_its_count_within_its_spread(self):
        self.record(*(play(name, values={"count": 50, "speed": 30, "spread": 40}) for name in SPRITES))
        particles = self.dump(0)
        for name in SPRITES:
            angles = [math.degrees(math.acos(p["velocity"][1] / math.hypot(*p["velocity"])))
                      for p in particles if p["effect"] == name]
            self.assertEqual(len(angles), 50, name)
            self.assertTrue(30 < max(angles) < 40.1, name)

    def test_a_push_moves_smoke_dust_steam_ash_and_gas_but_not_blood_or_sparks(self):
        carried = {"smoke", "dust", "steam", "ash", "bloater_blindness"}
        plays = [play(name) for name in (*carried, "sparks", "dismember", "headshot", "impact_flesh")]
        self.record(*plays)
        calm = self.dump(12)
        self.record(*plays, {"t": 0.1, "op": "push", "at": [-1, 1, 0], "radius": 10, "speed": 8})
        self.assertEqual({particle["effect"] for particle in self.dump(12) if particle not in calm}, carried)

    def test_turning_layers_off_leaves_nothing_of_fires_shots_and_rubble(self):
        names = [*GROUPS["first_person"].split(), *GROUPS["destruction"].split(), "muzzle_flash", "impact_concrete",
                 "impact_metal", "fire", "campfire", "building_fire", "vehicle_fire", "grenade", "car_explosion"]
        self.record(*map(play, names))
        for tick in (1, 140):
            self.assertEqual(census(self.dump(tick, "--layers-off", LAYERS)), {})

    def test_screen_effects_use_the_screen_channels(self):
        for name, moment in (("damage_and_bite", "0.1s"), ("infection_phases", "4.1s"), ("panic", "3.5s"),
                             ("bloater_blindness", "1s"), ("cough_and_breath", "3.65s")):
            pictures = set()
            for screen in ("on", "off"):
                self.detcord("render", name, "--tick", moment, "--screen", screen, "--size", "48x32", "--plain",
                             "--camera", "0,2,5", "--target", "0,1,0", "-o", "view.png")
                pictures.add((self.dir / "view.png").read_bytes())
            self.assertEqual(len(pictures), 2, name)
