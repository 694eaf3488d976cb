"""The faults that the checks report show on a GPU, and their fixes take them away."""
import json
import shutil
import subprocess
import unittest

import harness
from harness import INPUTS, NVCC, SCRATCH

WITH_SYMPTOM = ["device-leak", "unset-buffer", "random-state", "byte-count", "early-timer"]
WITHOUT = ["scattered-constant", "idle-threads", "missing-fence"]
CHECKS = ["cuda-" + name for name in WITH_SYMPTOM + WITHOUT]


def run(*command):
    return subprocess.check_output(command, cwd=SCRATCH, text=True)


def lint(*options):
    return run("warplint", "symptoms.cu", "--fail-on=never", "--checks=-*," + ",".join(CHECKS),
               *options, "--", f"-arch={harness.arch()}")


def findings():
    return {found["check"] for found in json.loads(lint("--format=json"))["findings"]}


def symptoms():
    run(NVCC, "-O2", f"-arch={harness.arch()}", "symptoms.cu", "-o", "symptoms")
    return {line.split()[0] for line in run("./symptoms").splitlines() if line.endswith("1")}


class Symptoms(unittest.TestCase):
    def test_fixes_end_them(self):
        shutil.copy(INPUTS / "symptoms.cu", SCRATCH)
        self.assertEqual(findings(), set(CHECKS))
        self.assertEqual(symptoms() - {"wrong"}, set(WITH_SYMPTOM))
        lint("--fix=all", "--unsafe-fixes")
        self.assertEqual(findings(), set())
        self.assertEqual(symptoms(), set())


if __name__ == "__main__":
    harness.arch()
    unittest.main()
