#!/usr/bin/env python3
"""Time warplint beside stock clang-tidy with warplint's plugin.

Both get the same files, flags, checks and cores, and their findings are compared. No source is
changed: the file that is edited is a copy. The exit status is 1 if the findings differ.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Failure, Measurement, medians, run, run_all

BUILD = Path(__file__).resolve().parents[2] / "build"
TIDY_FINDING = re.compile(r"^(.+):(\d+):\d+: warning: .* \[(cuda-[\w-]+)\]$", re.MULTILINE)
CONFIGURATION = "Checks: '-*,cuda-*'\nHeaderFilterRegex: '.*'\n"

Place = tuple[Path, int, str]


@dataclass(frozen=True)
class Row:
    work: str
    tidy: Measurement
    warplint: Measurement


class Contest:
    """Both tools, set up for one set of inputs."""

    def __init__(self, options: argparse.Namespace, inputs: list[str], scratch: Path):
        self.options = options
        self.inputs = inputs
        self.scratch = scratch
        self.configuration = scratch / "configuration.yaml"
        self.configuration.write_text(CONFIGURATION)
        run([options.warplint, f"--write-clang-database={scratch / 'clang'}", *inputs], [0])
        entries = json.loads((scratch / "clang/compile_commands.json").read_text())
        self.files = sorted({Path(entry["file"]) for entry in entries})
        if not self.files:
            raise Failure("these inputs hold no file that is compiled")

    def tidy(self) -> Measurement:
        command = [self.options.clang_tidy, f"--load={self.options.plugin}", "--quiet",
                   f"--config-file={self.configuration}", "-p", self.scratch / "clang"]
        return run_all([[*command, file] for file in self.files], self.options.jobs)

    def warm(self) -> Measurement:
        return run([self.options.warplint, f"--config-file={self.configuration}",
                    f"--cache-dir={self.scratch / 'cache'}", f"-j{self.options.jobs}",
                    "--format=json", "--allow-partial", *self.inputs])

    def cold(self) -> Measurement:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        return self.warm()

    def differences(self, row: Row) -> list[str]:
        theirs: set[Place] = {(Path(file).resolve(), int(line), check)
                              for file, line, check in TIDY_FINDING.findall(row.tidy.output)}
        # warplint also reads headers that no file includes.
        ours: set[Place] = {(Path(found["file"]).resolve(), found["line"], found["check"])
                            for found in json.loads(row.warplint.output)["findings"]
                            if any(Path(unit).resolve() in self.files for unit in found["units"])}
        print(f"{row.work}: {len(ours & theirs)} findings in common", file=sys.stderr)
        return [f"only {tool}: {file}:{line} {check}"
                for tool, places in [("clang-tidy", theirs - ours), ("warplint", ours - theirs)]
                for file, line, check in sorted(places)]


def copy_unit(command: dict[str, Any], folder: Path) -> Path:
    """Copies a command's file into the folder, beside a database for the copy."""
    source = Path(command["file"]).resolve()
    directory = Path(command["directory"]).resolve()
    copy = Path(shutil.copyfile(source, folder / source.name))
    arguments = [str(copy) if os.path.realpath(directory / argument) == str(source) else argument
                 for argument in command["arguments"]]
    entry = {"directory": str(directory), "file": str(copy),
             "arguments": [*arguments, f"-I{source.parent}"]}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    return copy


def time_one_file(options: argparse.Namespace, command: dict[str, Any],
                  scratch: Path) -> tuple[list[Row], list[str]]:
    # Beside a copy, the original is a second build of its headers, which a cold run would read.
    original, editable = scratch / "original", scratch / "copy"
    original.mkdir()
    editable.mkdir()
    entry = {**command, "file": str(Path(command["file"]).resolve())}
    (original / "compile_commands.json").write_text(json.dumps([entry]))
    in_place = Contest(options, ["-p", str(original)], original)
    copy = copy_unit(command, editable)
    copied = Contest(options, ["-p", str(editable)], editable)
    copied.cold()

    def edited() -> Measurement:
        with copy.open("a") as text:
            text.write("\nstatic_assert(true, \"edited\");\n")
        return copied.warm()

    tidy, cold, warm = medians(options.rounds, in_place.tidy, in_place.cold, edited)
    rows = [Row(f"{copy.name}, empty cache", tidy, cold),
            Row(f"{copy.name}, edited, warm cache", tidy, warm)]
    return rows, in_place.differences(rows[0])


def command_of(file: Path, build: Path) -> dict[str, Any]:
    database = build / "compile_commands.json" if build.is_dir() else build
    for entry in json.loads(database.read_text()):
        if Path(entry["directory"], entry["file"]).resolve() == file.resolve():
            return {"directory": entry["directory"], "file": file,
                    "arguments": entry.get("arguments") or shlex.split(entry["command"])}
    raise Failure(f"{database} has no command for {file}")


def choose_commands(options: argparse.Namespace, results: str) -> list[dict[str, Any]]:
    """The files that were named, or else some with findings, from the shortest to the longest."""
    if options.alone:
        return [command_of(file, Path(options.database)) for file in options.alone]
    commands = sorted(json.loads(results).get("commands", []),
                      key=lambda command: Path(command["file"]).stat().st_size)
    count = min(options.single_files, len(commands))
    return [commands[(2 * index + 1) * len(commands) // (2 * count)] for index in range(count)]


def print_table(rows: list[Row]) -> None:
    print("| Work | clang-tidy: wall, CPU | warplint: wall, CPU | Speed-up: wall, CPU "
          "| warplint's largest process |\n|---|---|---|---|---|")
    for row in rows:
        tidy, ours = row.tidy, row.warplint
        print(f"| {row.work} | {tidy.wall_seconds:.2f} s, {tidy.cpu_seconds:.2f} s "
              f"| {ours.wall_seconds:.2f} s, {ours.cpu_seconds:.2f} s "
              f"| {tidy.wall_seconds / ours.wall_seconds:.1f}×, "
              f"{tidy.cpu_seconds / ours.cpu_seconds:.1f}× | {ours.peak_megabytes:.0f} MB |")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", metavar="FILE|DIR", help="as for warplint")
    parser.add_argument("-p", dest="database", metavar="BUILD_DIR", help="as for warplint")
    parser.add_argument("-j", dest="jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5,
                        help="runs of each quick measurement (default: 5)")
    parser.add_argument("--single-files", type=int, default=1, metavar="N",
                        help="files to time alone as well (default: 1)")
    parser.add_argument("--alone", type=Path, action="append", metavar="FILE",
                        help="time this file of the database alone, instead of a chosen one")
    parser.add_argument("--warplint", default=BUILD / "bin/warplint")
    parser.add_argument("--plugin", default=BUILD / "lib/libwarplint-tidy.so")
    parser.add_argument("--clang-tidy", default=shutil.which("clang-tidy-22") or "clang-tidy")
    options = parser.parse_args()
    if not options.inputs and not options.database:
        parser.error("name a folder, files or a database")
    if options.alone and not options.database:
        parser.error("--alone needs -p")
    if options.jobs < 1 or options.rounds < 1:
        parser.error("-j and --rounds must be at least 1")
    return options


def compare(options: argparse.Namespace, scratch: Path) -> int:
    inputs = options.inputs + (["-p", options.database] if options.database else [])
    project = Contest(options, inputs, scratch)
    tidy, cold = medians(1, project.tidy, project.cold)
    [unchanged] = medians(options.rounds, project.warm)
    rows = [Row(f"{len(project.files)} files, empty cache", tidy, cold),
            Row(f"{len(project.files)} files, nothing changed", tidy, unchanged)]
    differences = project.differences(rows[0])
    if cold.output != unchanged.output:
        differences.append("warplint's output changed with the cache")

    for command in choose_commands(options, cold.output):
        more_rows, more_differences = time_one_file(options, command,
                                                    Path(tempfile.mkdtemp(dir=scratch)))
        rows += more_rows
        differences += more_differences
    print_table(rows)
    print("\n" + ("\n".join(differences) or "The findings are equal."))
    return 1 if differences else 0


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return compare(options, Path(scratch).resolve())
        except Failure as failure:
            print(f"error: {failure}", file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main())
