"""Drives warplint and warplint-run, which must be on the PATH, from source to applied fix.

It runs on a GPU, and also under test/Bench's with-mock.
"""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import INPUTS, SCRATCH, TimingTest, arch, blocks_of, cubin, nvcc, symbol

SOURCE = (INPUTS / "commands.cu").read_text()
built = {}


def setUpModule():
    runtime = "shared" if "MOCK_DRIVER" in os.environ else "static"
    builds = {"app": nvcc("commands", "commands.cu", f"-arch={arch()}", f"-cudart={runtime}"),
              "cubin": cubin("commands.cubin", "commands.cu")}
    built.update((name, build.result()) for name, build in builds.items())


class Commands(TimingTest):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.source = self.folder / "decay.cu"
        self.source.write_text(SOURCE)
        shutil.copy(built["app"], self.folder / "app")

    def call(self, command, mock_error="1e-7"):
        # Under the mock too, a fix then changes the rounding.
        done = subprocess.run(command.split(), cwd=self.folder, text=True, capture_output=True,
                              env={**os.environ, "MOCK_ERROR_PER_INSTRUCTION": mock_error,
                                   "XDG_CACHE_HOME": str(SCRATCH / "cache")})
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def verify(self, options=""):
        done = self.call("warplint verify decay.cu --checks=-*,cuda-double-promotion --run ./app "
                         f"--fix --fail-on=never --format=json -o results.json {options}")
        self.assertEqual(done.stderr.count("first is"), 1, done.stderr)
        return json.loads((self.folder / "results.json").read_text())["findings"]

    def test_verify_applies_a_fix_that_wins(self):
        self.verify()
        self.assertIn("x / 3.0f + 0.3f", self.source.read_text())

    def test_verify_leaves_a_fix_that_changes_the_output(self):
        findings = self.verify("--tolerance=1e-12")
        self.assertEqual({f["verdict"]["result"] for f in findings}, {"wrong-output"})
        self.assertEqual(self.source.read_text(), SOURCE)

    def test_right_fixes_pass_on_made_up_launches(self):
        shutil.copy(INPUTS / "drafted.cu", self.folder)
        self.call("warplint drafted.cu --format=json --fail-on=never -o findings.json "
                  "--checks=-*,cuda-double-promotion,cuda-loop-memory-accumulate,"
                  "cuda-uncoalesced-access")
        self.call(f"warplint-run compile findings.json --arch={arch()} -o bundle")
        timed = self.call("warplint-run time bundle --format=json --budget=0.1", mock_error="0")

        verdicts = [f["verdict"] for f in json.loads(timed.stdout)["findings"]]
        self.assertEqual(len(verdicts), 5)
        for verdict in verdicts:
            self.assertIn(verdict["result"], ("faster", "same-speed", "slower", "inconclusive"),
                          verdict)

    def test_two_block_sizes_as_candidates_of_one_finding(self):
        def candidate(threads):
            edit = {"file": "decay.cu", "offset": SOURCE.index("16;"), "length": 2,
                    "replacement": str(threads)}
            launch = {**blocks_of(threads), "kernels": [symbol(built["cubin"], "decay")]}
            return {"key": f"block={threads}", "applicability": "safe", "edits": [edit],
                    "launch": launch}

        results = json.loads(self.call("warplint decay.cu --format=json --fail-on=never").stdout)
        sizes = [candidate(8), candidate(256)]
        results["findings"] = [{**results["findings"][0], "fix": sizes[0], "candidates": sizes}]
        (self.folder / "findings.json").write_text(json.dumps(results))
        self.call(f"warplint-run compile findings.json --arch={arch()} -o bundle")
        timed = self.call("warplint-run time bundle --format=json --patch=won.patch -- ./app")

        [finding] = json.loads(timed.stdout)["findings"]
        self.assertEqual({c["key"]: c["verdict"]["result"] for c in finding["candidates"]},
                         {"block=8": "slower", "block=256": "faster"})
        self.assertIn("block = 256;", (self.folder / "won.patch").read_text())


if __name__ == "__main__":
    arch()
    unittest.main()
