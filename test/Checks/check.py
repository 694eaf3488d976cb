"""Holds a check to the marks in a test file.

usage: check.py CHECKS FILE [--config YAML] [--nvcc] [-- NVCC FLAGS]

  // warning safe: part of the message   a finding on this line, with its severity and fix class
  // +1 note manual: ...                 the same, for the line below
  // FIXED: text                         FileCheck lines for the file after all fixes

A mark's text may also be part of the fix's summary or condition. Lines without a mark must be
silent. A note that repeats a warning counts as a warning.

The fixes, unsafe ones too, must settle and leave a file that parses; with --nvcc, one
that nvcc compiles for host and device. Files included from Inputs/ are treated alike.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MARK = re.compile(
    r"// (?:([+-]\d+) )?(note|warning|error) (safe|unsafe|manual)\b:? *(.*?) *(?=// |\r|$)"
)
DIRECTIVE = re.compile(r"// (?:RUN|FIXED[-A-Z]*):[^\r\n]*")


def read(path):
    return path.read_bytes().decode("latin-1")


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode("latin-1"))


def copy_without_marks(source, target):
    """Returns the marks as (file, line, severity, applicability, text)."""
    marks, lines = [], []
    for number, line in enumerate(read(source).split("\n"), 1):
        for shift, *wanted in MARK.findall(line):
            marks.append((target.name, number + int(shift or 0), *wanted))
        bare = MARK.sub("", DIRECTIVE.sub("", line))
        lines.append(line if bare == line else re.sub(r" +(?=\r?$)", "", bare))
    write(target, "\n".join(lines))
    return marks


def lint(checks, main, flags):
    command = ["warplint", f"--checks=-*,{checks}", "--format=json", main.name, "--", *flags]
    done = subprocess.run(command, cwd=main.parent, capture_output=True, text=True)
    results = json.loads(done.stdout) if done.returncode in (0, 1) else None
    if not results or any(file["errors"] for file in results["files"]):
        lines = read(main).split("\n")
        blamed = [lines[int(n) - 1] for n in re.findall(rf"{main.name}:(\d+):", done.stderr)]
        sys.exit("\n".join([f"warplint exited {done.returncode}:", done.stderr, *blamed]))
    return [site for finding in results["findings"] for site in finding.get("members", [finding])]


def compare(marks, findings):
    faults, unmet = [], list(marks)
    for finding in findings:
        fix = finding["fix"]
        severity = "warning" if "repeats" in finding else finding["severity"]
        seen = (Path(finding["file"]).name, finding["line"], severity)
        seen += (fix["applicability"],)
        words = " | ".join([finding["message"], fix["summary"], fix["condition"]])
        met = [mark for mark in unmet if mark[:4] == seen and mark[4] in words]
        if met:
            unmet.remove(met[0])
        else:
            faults.append("{}:{}: unexpected {} {}: ".format(*seen) + words)
        if re.match(r"[A-Z][a-z]", finding["message"]) or finding["message"].endswith("."):
            faults.append(f"{seen[0]}:{seen[1]}: a message is lower case, with no full stop")
        if not fix["summary"] or bool(fix["condition"]) != (seen[3] == "unsafe"):
            faults.append(f"{seen[0]}:{seen[1]}: a fix has a summary, an unsafe one a condition")
    return faults + ["{}:{}: missed {} {}: {}".format(*mark) for mark in unmet]


def apply_fixes(checks, main, flags):
    command = ["warplint", f"--checks=-*,{checks}", "--fix=all", "--unsafe-fixes", main.name]
    done = subprocess.run([*command, "--", *flags], cwd=main.parent, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"warplint --fix exited {done.returncode}:\n{done.stderr}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checks")
    parser.add_argument("file", type=Path)
    parser.add_argument("--config", help="the contents of a .clang-tidy file")
    parser.add_argument("--nvcc", action="store_true")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    flags = sys.argv[split + 1:]
    for default in ("-std=c++17", "-arch=sm_90"):
        if not any(flag.startswith(default[:4]) for flag in flags):
            flags.append(default)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        names = [args.file.name, *re.findall(r'#include "(Inputs/[^"]+)"', read(args.file))]
        names = list(dict.fromkeys(names))
        marks = [m for n in names for m in copy_without_marks(args.file.parent / n, folder / n)]
        if args.config:
            write(folder / ".clang-tidy", args.config)
        copy = folder / args.file.name

        findings = lint(args.checks, copy, flags)
        faults = compare(marks, findings)
        if any(finding["fix"]["edits"] for finding in findings):
            apply_fixes(args.checks, copy, flags)
            faults += [
                "{file}:{line}: its fix was left out, or does not settle".format(**finding)
                for finding in lint(args.checks, copy, flags)
                if finding["fix"]["edits"]
            ]

        fixed = "".join(read(folder / name) for name in names).encode("latin-1")
        if re.search(r"// FIXED[-A-Z]*:", read(args.file)):
            command = ["FileCheck", "--check-prefix=FIXED", "--dump-input-context=8", args.file]
            if subprocess.run(command, input=fixed).returncode:
                faults.append("the fixed text differs")
        if args.nvcc:
            command = ["nvcc", "-w", "-cuda", *flags, copy.name]
            if subprocess.run(command, cwd=folder).returncode:
                faults.append("nvcc rejects the fixed text")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
