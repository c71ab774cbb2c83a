"""Runs the manual: its `sh` blocks in order, its C through the compiler, and its links."""

import os
import re
import shutil
import subprocess

from harness import BUILD, INCLUDE_FLAGS, ROOT, Case

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(Case):
    def assert_runs(self, command, **options):
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
        self.assertEqual(done.returncode, 0, done.stderr[-3000:])

    def test_the_commands_work(self):
        pages = [page for page in PAGES if blocks(page, "sh")]
        self.assertGreater(len(pages), 3)
        for number, page in enumerate(pages):
            with self.subTest(page.name):
                shutil.copytree(ROOT / "examples", self.dir / str(number) / "examples")
                self.assert_runs(["bash", "-eux", "-c", "".join(blocks(page, "sh"))], cwd=self.dir / str(number),
                                 env={**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"})

    def test_the_c_compiles(self):
        pieces = [(page, code) for page in PAGES for code in blocks(page, "c")]
        self.assertGreater(len(pieces), 2)
        for page, code in pieces:
            with self.subTest(page.name):
                self.assert_runs(["cc", "-std=c11", "-Wall", "-Werror", "-Wno-unused-function", "-fsyntax-only",
                                  *INCLUDE_FLAGS, "-x", "c", "-"], input=code)

    def test_every_link_leads_somewhere_and_the_readme_lists_every_page(self):
        for page in PAGES:
            prose = re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
        for page in ROOT.glob("docs/*.md"):
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())
