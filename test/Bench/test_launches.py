"""Which launches are replayed, how they are changed, and what is tested on all of them."""
import time

from harness import SCRATCH, Run, blocks_of, condition, formula, reshaped, time_plan
from mock_gpu import PROGRAM, MockTest, described, fix

APART = [condition("no-overlap", 0, 2)]


def many(step, odd_one):
    """Launches of many sizes, among which `odd_one` is too light to be replayed."""
    steps = [step.format(100 + 50 * i) for i in range(40)]
    return " ".join(steps[:3] + [odd_one] + steps[3:])


class Choice(MockTest):
    def test_profile_is_taken_once(self):
        run = self.replay("race:300 scale:100 graph scale:200 run run run", fix("scaleFaster"),
                          profile=True)
        self.assertEqual([(k["name"], k["launches"], round(k["share"], 2))
                          for k in run.report["kernels"]], [("scale", 4, 0.7), ("race", 1, 0.3)])
        self.assertEqual(run.report["kernels"][0]["resources"]["registers"], 32)
        self.assertEqual(run.report["ending"], "exited with status 0")
        self.assertEqual(run.messages.count("profiling"), 1)
        self.assert_has(run["scaleFaster"], result="faster", launches=4)

    def test_speed_is_weighted_by_time(self):
        run = self.replay("scale:100 " * 10 + "scale:1000 race:6000", fix("scaleFasterIfLarge"))
        found = run["scaleFasterIfLarge"]
        self.assert_has(found, result="slower", launches=11, launches_compared=2)
        self.assertAlmostEqual(found["speedup"], 2000 / 2250, delta=0.01)
        self.assertAlmostEqual(found["gpu_time_share"], 0.25, delta=0.01)

    def test_the_smallest_launch_is_compared(self):
        run = self.replay(many("scale:{}", "scale:5"), fix("scaleWrongIfSmall"), fix("scale"))
        self.assert_has(run["scaleWrongIfSmall"], output="differs")
        self.assertRegex(run["scaleWrongIfSmall"]["difference"], r"^element 4 .* in launch 4 of ")
        self.assert_has(run["scale"], output="identical", launches=41, launches_compared=8)

    def test_the_launch_that_writes_is_compared(self):
        for effort in "screen", "full":
            run = self.replay("fill:90 fill:90 fill:90", fix("fillNothing", "fill"), effort=effort)
            self.assert_has(run["fillNothing"], output="differs")
        self.assert_has(self.replay("late:9 scale:1 late:9", fix("late", "late"))["late"],
                        caveats=None, launches_compared=2)
        self.assert_caveat(self.replay("late:9 late:9", fix("late", "late"))["late"], "lost store")

    def test_a_late_fault_costs_no_other_trial_its_launches(self):
        run = self.replay("scale:900 scale:5 scale:400", fix("scaleFaster"),
                          fix("scaleFaultsIfSmall"), fix("scale"))
        self.assert_skipped(run["scaleFaultsIfSmall"], "faulted", variant_failed=True)
        for name in "scaleFaster", "scale":
            self.assert_has(run[name], output="identical", launches_compared=3, caveats=None)

    def test_a_program_that_launches_less_the_second_time(self):
        script = 'if mkdir "$0"; then "$@" scale:10 scale:990; else "$@" scale:10; fi'
        run = time_plan([fix("scale")],
                        program=["sh", "-c", script, str(SCRATCH / "once"), *PROGRAM])
        self.assert_caveat(run["scale"], "take 99% .* not compared: the program made fewer")


class NewLaunches(MockTest):
    SIZES = [fix("spread", "spread", id=str(n), launch=blocks_of(n)) for n in (32, 128)]

    def check_sizes(self, run):
        self.assert_has(run["32"], result="slower", output="identical")
        self.assert_has(run["128"], result="faster", output="identical")
        self.assertAlmostEqual(run["128"]["speedup"], 2, delta=0.02)

    def test_two_block_sizes_of_one_cubin(self):
        self.check_sizes(self.replay("spread:1000:64 spread:70:64", *self.SIZES))
        self.check_sizes(time_plan(self.SIZES, kernels=[described("spread", grid=2, block=64)]))

    def test_a_grid_that_misses_the_tail(self):
        short = reshaped(formula("divide", formula("signed-argument", 1), 64))
        run = self.replay("spread:6400:64 spread:70:64", fix("spread", "spread", launch=short))
        self.assert_has(run["spread"], output="differs")

    def test_launches_that_are_not_possible(self):
        run = self.replay(
            "spread:1000:64", fix("spread", "spread", id="wide", launch=blocks_of(2048)),
            fix("spreadGreedy", "spread", launch=blocks_of(512)),
            fix("spread", "spread", id="shared",
                launch=reshaped(shared_bytes=formula("constant", 50000))), *self.SIZES)
        self.assert_skipped(run["wide"], "blockDim.x would be 2048", variant_failed=True)
        self.assert_skipped(run["spreadGreedy"], "launch bounds allow 256", variant_failed=True)
        self.assert_skipped(run["shared"], "program allows 49152", variant_failed=True)
        self.check_sizes(run)

    def test_a_made_up_launch_may_ask_for_much_shared_memory(self):
        run = time_plan([fix("scale")], kernels=[{**described(), "shared_bytes": 60000}])
        self.assert_has(run["scale"], output="identical")

    def test_limits_hold_on_every_launch(self):
        twice = reshaped(block=formula("multiply", formula("block", 0), 2))
        run = self.replay(many("spread:{}:64", "spread:200:200"),
                          fix("spreadGreedy", "spread", launch=twice))
        self.assert_skipped(run["spreadGreedy"], "in launch 4 of ", variant_failed=True)


class Conditions(MockTest):
    def overlap(self, steps):
        return self.replay(steps, fix("copy", "copy", conditions=APART))["copy"]

    def test_overlap_is_tested_on_every_launch(self):
        self.assert_has(self.overlap("apart copy:90 copy:80"), conditions="held", caveats=None)
        self.assert_skipped(self.overlap("apart " + many("copy:{}", "together copy:200:0 apart")),
                            "argument 1 and argument 3 are the same pointer in launch 4 of",
                            variant_failed=True)

    def test_pointers_into_one_allocation(self):
        for steps in "copy:100:100", "mapped copy:100:150000":
            self.assert_has(self.overlap(steps), conditions="unrefuted", output="identical")
        self.assert_caveat(self.overlap("copy:100:100"), "point into one allocation")

    def test_an_overlap_that_changes_the_result(self):
        self.assert_skipped(self.overlap("shift copy:100:0"), "relies on an overlap",
                            variant_failed=True)

    def test_range(self):
        run = self.replay(many("scale:{}", "scale:201"), *(
            fix("scale", id=str(most), conditions=[condition("range", 1, min=0, max=most)])
            for most in (2049, 2050)), kernels=[described()])
        self.assert_skipped(run["2049"], "'n' is 2050 in launch 41", variant_failed=True)
        self.assert_has(run["2050"], conditions="held")

    def test_a_condition_without_parameters_is_not_said_to_hold(self):
        run = self.replay("apart copy:9",
                          fix("copy", "copy", conditions=APART + [condition("no-overlap")]))
        self.assert_has(run["copy"], conditions="untested")

    def test_made_up_launches_test_none(self):
        run = time_plan([fix("scale", conditions=[condition("range", 1, min=0)])],
                        kernels=[described()])
        self.assert_has(run["scale"], conditions="untested")

    def test_a_made_up_launch_may_be_at_fault(self):
        run = time_plan([fix("scaleWrong"), fix("scale")], kernels=[described()])
        self.assert_has(run["scaleWrong"], output="differs")
        self.assert_caveat(run["scaleWrong"], "if the original races")
        self.assertNotIn("races", str(run["scale"]["caveats"]))

    def test_a_reordered_sum_of_doubles_must_be_closer(self):
        run = self.replay("doubles:9", *(
            fix("doublesRough", "doubles", id=kind, exact=False, conditions=[condition(kind)])
            for kind in ("rounding", "sum-order")), kernels=[described("doubles", kind="f64")])
        self.assert_has(run["rounding"], output="within-tolerance")
        self.assert_has(run["sum-order"], output="differs")


class Effort(MockTest):
    def test_screening_drops_losers_and_ends_the_program(self):
        script = 'if mkdir "$0"; then "$@"; else "$@" sleep; fi'
        run = time_plan(
            [fix("scaleFaster"), fix("scaleWrong"), fix("scaleFasterIfLarge")],
            program=["sh", "-c", script, str(SCRATCH / "screened"), *PROGRAM,
                     "scale:400", "scale:400", "scale:9"],
            effort="screen", finish_program=False, deadline_seconds=25)
        self.assert_has(run["scaleFaster"], result="faster", launches_compared=1, caveats=None)
        self.assert_has(run["scaleWrong"], output="differs", samples=0)
        self.assert_has(run["scaleFasterIfLarge"], result="slower")
        self.assertLessEqual(run["scaleFasterIfLarge"]["samples"], 3)
        self.assertNotIn("sum", run.output)
        self.assertNotIn("warning", run.messages)

    def test_deadline_keeps_what_is_done(self):
        run = time_plan([fix("scaleFaster"), fix("hang"), fix("scale")], deadline_seconds=3,
                        program=PROGRAM + ["scale:9"], effort="screen")
        self.assert_has(run["scaleFaster"], result="faster")
        for name in "hang", "scale":
            self.assert_has(run[name], out_of_time=True, variant_failed=False, interrupted=False)
        self.assertIn("may be incomplete", run.messages)


class Turns(MockTest):
    def wait_for(self, run, words):
        while words not in run.process.stderr.readline():
            self.assertIsNone(run.process.poll())

    def test_a_second_run_waits_and_does_not_count_that_as_a_hang(self):
        env = {"MOCK_SHARED_GPU": "1", "XDG_RUNTIME_DIR": str(SCRATCH)}
        first = Run([fix("hang")], env, program=PROGRAM + ["scale:9"], time_limit_seconds=60)
        self.wait_for(first, "timing")
        second = Run([fix("scaleFaster")], env, kernels=[described()], time_limit_seconds=2)
        self.wait_for(second, "waiting for another run")
        third = Run([], env, program=PROGRAM + ["scale:9"], profile=True)
        time.sleep(2.5)
        self.assertEqual([second.process.poll(), third.process.poll()], [None, None])
        first.process.terminate()
        self.assert_has(first.finish()["hang"], interrupted=True)
        self.assert_has(second.finish()["scaleFaster"], result="faster")
        self.assertEqual(len(third.finish().report["kernels"]), 1)


class Graphs(MockTest):
    def test_a_kernel_sees_what_its_ancestors_wrote(self):
        run = self.replay("graph scale:9 late:9 scale:9 run", fix("late", "late"),
                          fix("fillNothing", "late"), fix("scaleFaster"))
        self.assert_has(run["late"], output="identical", caveats=None)
        self.assert_has(run["fillNothing"], output="differs")
        self.assert_has(run["scaleFaster"], result="faster", launches=2, launches_compared=2)
        self.assertRegex(run["late"]["launch"], "in a graph$")

    def test_updates_are_followed(self):
        run = self.replay("graph scale:90 run update scale:5 run", fix("scaleWrongIfSmall"))
        self.assert_has(run["scaleWrongIfSmall"], output="differs")

    def test_refusals_have_their_reasons(self):
        for steps, reason in (("graph free scale:9 run", "cannot clone its CUDA graph"),
                              ("graph host scale:9 run", "waits for a host function"),
                              ("graph scale:9 nest run", "a nested CUDA graph")):
            self.assert_skipped(self.replay(steps, fix("scale"))["scale"], reason)

    def test_a_warm_up_does_not_speak_for_a_graph(self):
        for steps, reason in (("scale:9 graph host scale:9 run run run", "75% .* host function"),
                              ("scale:9 graph scale:9 nest run", "50% .* nested CUDA graph"),
                              ("graph scale:9 run enable run", "by cuGraphNodeSetEnabled")):
            self.assert_caveat(self.replay(steps, fix("scale"))["scale"], reason)
