"""Drives `warplint lsp` as an editor would. Usage: protocol.py [unittest's arguments]"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from urllib.parse import unquote, urlparse

sys.path.insert(0, str(Path(__file__).parents[3] / "tools" / "benchmark"))
from lsp_client import Client  # noqa: E402

SHIFT = "cuda-shift-for-multiply"
MUL24 = "cuda-legacy-mul24"
KERNEL = """\
__global__ void spread(int *out, const int *in, int n) {
  int t = threadIdx.x;
  out[t << 2] = in[t];
  out[1] = __mul24(in[0], n);
  out[(t << 3) + 2] = 0;
}
"""
ALL_FIXED = KERNEL.replace("t << 2", "t * 4").replace("(t << 3)", "t * 8")
MODERN = {
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "window": {"showDocument": {"support": True}, "workDoneProgress": True},
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}},
    },
}
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED, CANCELLED, MODIFIED = -32002, -32800, -32801


def codes(diagnostics):
    return [diagnostic["code"] for diagnostic in diagnostics]


def offset(text, position, encoding="utf-16"):
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    codec = encoding if encoding == "utf-8" else encoding + "-le"
    unit = len("a".encode(codec))
    before = lines[position["line"]].encode(codec)[: position["character"] * unit].decode(codec)
    return len("".join(lines[: position["line"]]) + before)


def covered(text, span, encoding="utf-16"):
    return text[slice(*(offset(text, span[end], encoding) for end in ("start", "end")))]


def edited(text, action, encoding="utf-16"):
    edit = action["edit"]
    (changes,) = edit["changes"].values() if "changes" in edit else (
        each["edits"] for each in edit["documentChanges"]
    )
    spans = [
        (*(offset(text, each["range"][end], encoding) for end in ("start", "end")), each["newText"])
        for each in changes
    ]
    for begin, end, new in sorted(spans, reverse=True):
        text = text[:begin] + new + text[end:]
    return text


def place(path, line, character=0):
    position = {"line": line, "character": character}
    return {"textDocument": {"uri": path.as_uri()}, "position": position}


class ServerTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="warplint é+")
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name).resolve()
        (self.root / ".git").mkdir()
        self.write(".clang-tidy", f"Checks: '-*,{SHIFT},{MUL24}'\n")
        self.file = self.root / "k.cu"

    def start(self, capabilities=MODERN, arguments=()):
        self.client = Client(["warplint", "lsp", *arguments], self.root)
        self.addCleanup(self.client.stop)
        if capabilities is not None:
            return self.client.initialize(capabilities)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def open(self, path, text=None, language="cuda"):
        self.client.open(path, path.read_text() if text is None else text, language)
        return self.client.diagnostics(path)

    def change(self, path, text):
        self.client.change(path, text)
        return self.client.diagnostics(path)

    def await_codes(self, path, expected):
        """A change on disk may be seen halfway, or twice."""
        while codes(self.client.diagnostics(path)) != expected:
            pass

    def action(self, line, title, path=None, only=None):
        position = {"line": line, "character": 0}
        actions = self.client.call("textDocument/codeAction", {
            "textDocument": {"uri": (path or self.file).as_uri()},
            "range": {"start": position, "end": position},
            "context": {"diagnostics": [], "only": only},
        })
        (found,) = [action for action in actions if action["title"].startswith(title)]
        return found

    def error(self, request):
        return self.client.answer(request)["error"]["code"]


class Diagnostics(ServerTest):
    def test_equal_the_command_lines_with_an_nvcc_database(self):
        self.write("src/k.cu", f"#if WIDE && __CUDA_ARCH__ == 900\n{KERNEL}#endif\n")
        command = {"directory": str(self.root), "file": "src/k.cu",
                   "command": "nvcc -DWIDE -gencode arch=compute_90,code=sm_90 -c src/k.cu"}
        self.write("build/compile_commands.json", json.dumps([command]))
        run = subprocess.run(["warplint", "-p", "build", "--format=json"], cwd=self.root,
                             stdout=subprocess.PIPE)
        findings = json.loads(run.stdout)["findings"]
        self.start()
        shown = self.open(self.root / "src/k.cu")
        self.assertEqual(codes(shown), [SHIFT, MUL24, SHIFT])
        self.assertEqual(
            [(f["message"], f["line"] - 1, f["column"] - 1, f["severity"]) for f in findings],
            [(d["message"], d["range"]["start"]["line"], d["range"]["start"]["character"],
              ["error", "warning", "note"][d["severity"] - 1]) for d in shown],
        )

        self.write("build/compile_commands.json", json.dumps([command]).replace("-DWIDE", ""))
        self.await_codes(self.root / "src/k.cu", [])
        self.write("build/compile_commands.json", "[{")
        self.await_codes(self.root / "src/k.cu", ["not-read"])
        self.write("build/compile_commands.json", json.dumps([command]))
        self.await_codes(self.root / "src/k.cu", [SHIFT, MUL24, SHIFT])

    def test_follow_edits_and_skip_stale_versions(self):
        self.start()
        self.assertEqual(codes(self.open(self.file, KERNEL)), [SHIFT, MUL24, SHIFT])
        for count in range(30):
            self.client.change(self.file, "\n" * count + KERNEL)
        self.assertEqual(codes(self.change(self.file, ALL_FIXED)), [MUL24])
        for message in self.client.unclaimed:
            first = message["params"]["diagnostics"][0]["range"]["start"]["line"]
            self.assertEqual(first, message["params"]["version"])

        line = {"start": {"line": 3, "character": 0}, "end": {"line": 4, "character": 0}}
        self.client.change(self.file, "", range=line)
        self.assertEqual(self.client.diagnostics(self.file), [])
        self.change(self.file, KERNEL)
        self.client.close(self.file)
        self.assertEqual(self.client.diagnostics(self.file), [])
        self.assertFalse(self.file.exists())

    def test_half_typed_code_is_never_called_clean(self):
        self.start()
        typed = KERNEL + "__global__ void next(int *out) {\n  out[threadIdx.\n"
        shown = self.open(self.file, typed)
        self.assertEqual(codes(shown), [SHIFT, MUL24, SHIFT, "not-read"])
        self.assertIn("this file was not read in full", shown[-1]["message"])
        self.assertEqual(shown[-1]["range"]["start"]["line"], 7)
        for cut in (20, 60, 95, 130):
            self.assertIn("not-read", codes(self.change(self.file, KERNEL[:cut])))
        self.assertEqual(self.change(self.file, ""), [])

    def test_no_fix_is_safe_in_half_typed_code(self):
        self.start()
        self.open(self.file, KERNEL + "__global__ void next(int *out) {\n  out[threadIdx.\n")
        self.assertIn("code that was not read", self.action(2, "Unsafe")["title"])
        self.assertRaises(ValueError, self.action, 2, "Apply all")

    def test_no_comment_is_written_into_a_string(self):
        self.start()
        self.open(self.file, KERNEL.replace("out[t << 2] =", 'printf(R"(a\n%d)", out[t << 2]);'))
        self.assertIn("edit", self.action(3, "Safe"))
        self.assertRaises(ValueError, self.action, 3, "Suppress")

    def test_a_save_finds_a_new_database(self):
        self.start()
        self.assertEqual(self.open(self.write("k.cu", f"#if WIDE\n{KERNEL}#endif\n")), [])
        command = {"directory": str(self.root), "file": "k.cu", "command": "nvcc -DWIDE -c k.cu"}
        self.write("cmake-build-debug/compile_commands.json", json.dumps([command]))
        self.client.notify("textDocument/didSave", {"textDocument": {"uri": self.file.as_uri()}})
        self.await_codes(self.file, [SHIFT, MUL24, SHIFT])

    def test_follow_the_configuration(self):
        self.start(arguments=[f"--checks=-{MUL24}"])
        self.assertEqual(codes(self.open(self.file, KERNEL)), [SHIFT, SHIFT])
        self.write(".clang-tidy", "Checks: '-*,cuda-divergent-break'\n")
        self.await_codes(self.file, [])

    def test_plain_cpp_is_left_alone(self):
        self.start()
        host = self.write("host.cpp", '#include "missing.h"\nint at(int *a) { return a[1 << 2]; }')
        self.assertEqual(self.open(host, language="cpp"), [])
        self.assertEqual(codes(self.change(host, KERNEL))[:1], [SHIFT])


class Headers(ServerTest):
    HEADER = "__device__ Real pick(const Real *in) {\n  return in[threadIdx.x << 1];\n}\n"
    UNIT = 'using Real = float;\n#include "%s"\n__global__ void k(Real *a) { *a = pick(a); }\n'

    def test_are_read_as_their_includer_reads_them(self):
        self.start()
        for name in ("pick.cuh", "pick.cu"):
            self.write("k.cu", self.UNIT % name)
            header = self.write(name, self.HEADER)
            self.assertEqual(codes(self.open(header)), [SHIFT])
            self.assertEqual(self.change(header, self.HEADER.replace("<< 1", "* 2")), [])

    def test_a_new_includer_is_read(self):
        header = self.write("pick.cuh", f"#ifdef FAST\n{self.HEADER}#endif\n")
        self.start()
        self.assertEqual(self.open(header), [])
        self.open(self.write("k.cu", "#define FAST\n" + self.UNIT % "pick.cuh"))
        self.await_codes(header, [SHIFT])

    def test_other_builds_keep_their_veto(self):
        plain = 'using T = int;\n#include "%s"\n__global__ void k(T *o) { f(o); }\n'
        odd = "struct T { __device__ T(int); __device__ int operator<<(int); };"
        code = "__device__ inline void f(T *o) { T t = threadIdx.x; o[t << 2] = 1; }\n"
        header = self.write("f.cuh", code)
        for name in "abc":
            self.write(name + ".cu", plain % "f.cuh")
        self.start()
        self.open(header)
        self.assertTrue(self.action(0, "Safe", header)["isPreferred"])
        self.write("c.cu", plain.replace("using T = int;", odd) % "f.cuh")
        self.assertRaises(ValueError, self.action, 0, "Safe", header)

        unit = self.write("unit.cu", f"#ifndef ODD\nusing T = int;\n#endif\n{code}")
        self.write("outer.cu", f'#define ODD\n{odd}\n#include "unit.cu"\n')
        self.assertEqual(codes(self.open(unit)), [SHIFT])
        self.assertRaises(ValueError, self.action, 3, "Safe", unit)

    def test_a_library_is_not_edited(self):
        self.write(".clang-tidy", "Checks: '-*,cuda-shared-bank-conflict'\n")
        code = ('#include "%s/tile.cuh"\n__global__ void k(float *o) { '
                "s[threadIdx.x][0] = o[0]; __syncthreads(); o[1] = s[0][threadIdx.x]; }\n")
        for folder in ("own", "_deps"):
            self.write(folder + "/tile.cuh", "__shared__ float s[32][32];\n")
        self.start()
        self.open(self.file, code % "own")
        self.assertIn("edit", self.action(1, "Unsafe"))
        self.change(self.file, code % "_deps")
        self.assertRaises(ValueError, self.action, 1, "Unsafe")

    def test_findings_in_closed_headers_come_and_go(self):
        one_line = self.HEADER.replace("\n", " ")
        header = self.write("pick.cuh", "\ufeff" + one_line)
        self.start()
        self.assertEqual(self.open(self.write("k.cu", self.UNIT % "pick.cuh")), [])
        (shown,) = self.client.diagnostics(header)
        self.assertEqual(covered(one_line, shown["range"]), "threadIdx.x << 1")
        self.write("pick.cuh", self.HEADER.replace("<< 1", "* 2"))
        self.await_codes(header, [])
        self.write("pick.cuh", self.HEADER)
        self.await_codes(header, [SHIFT])
        self.client.close(self.file)
        self.await_codes(header, [])

    def test_an_unsaved_header_reaches_its_includer(self):
        header = self.write("on.h", "#define ON 0\n")
        self.start()
        self.open(header, language="cpp")
        unit = self.write("k.cu", f'#include "on.h"\n#if ON\n{KERNEL}#endif\n')
        self.assertEqual(self.open(unit), [])
        self.client.change(header, "#define ON 1\n")
        self.await_codes(unit, [SHIFT, MUL24, SHIFT])
        self.client.close(header)
        self.await_codes(unit, [])

    def test_a_missing_header_may_appear(self):
        self.start()
        self.assertEqual(codes(self.open(self.write("k.cu", self.UNIT % "pick.cuh"))), ["not-read"])
        self.write("pick.cuh", self.HEADER)
        self.await_codes(self.file, [])

    def test_a_header_may_appear_earlier_in_the_search_path(self):
        self.write("a/other.h", "")
        self.write("b/on.h", "#define ON 0\n")
        unit = self.write("src/k.cu", f'#include "on.h"\n#if ON\n{KERNEL}#endif\n')
        self.start(arguments=["--", "-Ia", "-Ib"])
        self.assertEqual(self.open(unit), [])
        shadow = self.write("a/on.h", "#define ON 1\n")
        self.await_codes(unit, [SHIFT, MUL24, SHIFT])
        (self.root / "b/on.h").unlink()
        shadow.unlink()
        self.await_codes(unit, ["not-read"])
        self.write("b/on.h", "#define ON 0\n")
        self.await_codes(unit, [])


class Actions(ServerTest):
    def test_a_projects_own_check_is_explained_and_suppressed(self):
        custom = Path(__file__).parents[2] / "Tools/Inputs/custom.yml"
        self.write(".clang-tidy", custom.read_text())
        text = "__global__ void k(int *p) {\n  goto end;\nend:\n  *p = 0;\n}\n"
        self.start()
        self.assertEqual(codes(self.open(self.file, text)), ["custom-no-goto"])
        hover = self.client.call("textDocument/hover", place(self.file, 1, 3))
        self.assertIn("### custom-no-goto (", hover["contents"]["value"])
        self.assertEqual(self.change(self.file, edited(text, self.action(1, "Suppress"))), [])

    def test_fixes_name_their_safety(self):
        self.start()
        self.open(self.file, KERNEL)
        safe, unsafe = self.action(2, "Safe fix"), self.action(3, "Unsafe fix")
        self.assertEqual(edited(KERNEL, safe), KERNEL.replace("t << 2", "t * 4"))
        self.assertEqual(safe["edit"]["documentChanges"][0]["textDocument"]["version"], 1)
        self.assertEqual((safe["isPreferred"], unsafe["isPreferred"]), (True, False))
        self.assertIn("(right if ", unsafe["title"])

        self.client.change(self.file, "\n" + KERNEL)
        moved = self.action(3, "Safe fix")
        self.assertEqual(edited("\n" + KERNEL, moved), "\n" + KERNEL.replace("t << 2", "t * 4"))

    def test_fix_all_is_safe_and_never_stale(self):
        self.start()
        self.open(self.file, KERNEL)
        lazy = self.action(0, "Apply all")
        self.assertEqual(edited(KERNEL, self.client.call("codeAction/resolve", lazy)), ALL_FIXED)
        on_save = self.action(0, "", only=["source.fixAll"])
        self.assertEqual(edited(KERNEL, on_save), ALL_FIXED)
        self.client.change(self.file, "\n" + KERNEL)
        self.assertEqual(self.error(self.client.ask("codeAction/resolve", lazy)), MODIFIED)

    def test_suppressions_silence_their_finding(self):
        self.start()
        text = "#define AT(a) \\\n  a[threadIdx.x << 1] \\\n  = 0\n" + KERNEL.replace(
            "  int t", "  AT(out);\n  int t")
        remaining = self.open(self.file, text)
        self.assertEqual(len(remaining), 4)
        while remaining:
            text = edited(text, self.action(remaining[0]["range"]["start"]["line"], "Suppress"))
            before, remaining = len(remaining), self.change(self.file, text)
            self.assertEqual(len(remaining), before - 1)

    def test_columns_in_every_encoding(self):
        def saved(text):
            one_line = text.replace("\n", " ", 2).replace("out[t", "/* é😀漢 */\tout[t", 1)
            return "\ufeff" + one_line.replace("\n", "\r\n")

        text = saved(KERNEL)
        for encoding in ("utf-8", "utf-16", "utf-32"):
            agreed = self.start({"general": {"positionEncodings": ["utf-7", encoding, "utf-16"]}})
            self.assertEqual(agreed["positionEncoding"], encoding)
            span = self.open(self.file, text)[0]["range"]
            self.assertEqual(covered(text, span, encoding), "t << 2")
            self.assertEqual(edited(text, self.action(0, "Safe"), encoding),
                             text.replace("t << 2", "t * 4"))
            self.assertEqual(edited(text, self.action(0, "Apply all"), encoding), saved(ALL_FIXED))
            hover = self.client.call("textDocument/hover", place(self.file, **span["start"]))
            self.assertEqual(hover["range"], span)

    def test_hover_explains(self):
        self.start()
        self.client.open(self.file, KERNEL)
        contents = self.client.call("textDocument/hover", place(self.file, 3, 13))["contents"]
        self.assertEqual(contents["kind"], "markdown")
        for part in (MUL24, "unsafe fix: ", "**Evidence**", "Speed-up"):
            self.assertIn(part, contents["value"])
        self.assertNotIn(".md)", contents["value"])
        self.assertIsNone(self.client.call("textDocument/hover", place(self.file, 1, 3)))

    def test_sass_of_unsaved_code(self):
        self.start(arguments=["--", "-arch=sm_90"])
        self.open(self.write("k.cu", "not yet CUDA"), KERNEL)
        command = self.action(3, "Show the SASS")["command"]
        text = self.client.call("workspace/executeCommand", command)["text"]
        self.assertRegex(text, r"(?s)@@ sm_90 @@ spread\n  before +\| after\n.*\n- \w[^|]+\|\n")
        shown = self.client.wait(lambda message: message.get("method") == "window/showDocument")
        listing = Path(unquote(urlparse(shown["params"]["uri"]).path))
        self.assertEqual(listing.read_text(), text)
        self.assertEqual(self.file.read_text(), "not yet CUDA")

        request = self.client.ask("workspace/executeCommand", command)
        self.client.notify("$/cancelRequest", {"id": request})
        self.assertEqual(self.error(request), CANCELLED)
        self.client.stop()
        self.assertFalse(listing.exists())


class Protocol(ServerTest):
    def test_life_cycle(self):
        self.start(None)
        self.assertEqual(self.error(self.client.ask("shutdown")), NOT_INITIALIZED)
        self.client.initialize({})
        self.assertEqual(self.error(self.client.ask("initialize", {})), INVALID_REQUEST)
        self.assertEqual(self.error(self.client.ask("textDocument/rename", {})), NO_METHOD)
        self.client.open(self.file, KERNEL)
        self.assertIsNone(self.client.call("shutdown"))
        self.assertEqual(self.error(self.client.ask("textDocument/hover", {})), INVALID_REQUEST)
        self.client.notify("exit")
        self.assertEqual(self.client.process.wait(60), 0)

        self.start()
        self.client.notify("exit")
        self.assertEqual(self.client.process.wait(60), 1)

    def test_waiting_requests_can_be_cancelled_or_outdated(self):
        self.start(arguments=["--no-cache"])
        self.client.open(self.file, KERNEL)
        first, second = (self.client.ask("textDocument/hover", place(self.file, 0)) for _ in "12")
        self.client.notify("$/cancelRequest", {"id": first})
        self.client.notify("$/cancelRequest", {"id": "unknown"})
        self.client.change(self.file, "")
        self.assertEqual((self.error(first), self.error(second)), (CANCELLED, MODIFIED))
        self.client.call("shutdown")
        self.assertEqual([each for each in self.client.unclaimed if "id" in each], [])

    def test_malformed_messages(self):
        self.start()
        for body in (b"", b"{", b"\xff\x00", b"[" * 100000):
            self.client.send(body)
            self.assertEqual(self.error(None), PARSE_ERROR)
        for length in (b"-1", b"many", b"99999999999"):
            self.client.write(b"Content-Length: %s\r\n\r\n{}" % length)
            self.assertEqual(self.error(None), PARSE_ERROR)
        for body in (b"[]", b"7", b"{}", b'{"method":3}', b'{"id":[],"method":"shutdown"}'):
            self.client.send(body)
            self.assertEqual(self.error(None), INVALID_REQUEST)
        for params in (None, 3, [], {"textDocument": 1}, {"textDocument": {"uri": "untitled:1"}}):
            for method in ("didOpen", "didChange", "didSave", "didClose"):
                self.client.notify("textDocument/" + method, params)
            for method in ("textDocument/hover", "textDocument/codeAction",
                           "workspace/executeCommand"):
                self.assertEqual(self.error(self.client.ask(method, params)), INVALID_PARAMS)

        self.client.write(b"noise\r\n\r\n")
        self.assertEqual(len(self.open(self.file, "// caf\udce9\n" + KERNEL)), 3)
        for line, character in ((-5, -5), (2**31 - 1, 2**31 - 1)):
            self.assertIsNone(
                self.client.call("textDocument/hover", place(self.file, line, character)))


if __name__ == "__main__":
    unittest.main()
