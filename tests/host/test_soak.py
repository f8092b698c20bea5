import gc
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pluggy
import psutil

from hookwright import Host

PLUGIN = """
    import os, pluggy

    class Doubler:
        @pluggy.HookimplMarker("soak")
        def double(self, number):
            return number * 2, os.getpid()
"""
THREADS, ROUNDS, CALLS = 8, 10, 1250


class Specs:
    @pluggy.HookspecMarker("soak")
    def double(self, number) -> tuple[int, int]: ...


def test_100_000_calls_with_reloads_and_killed_workers(project):
    for name in ("near", "far"):
        project.write(f"plugins/{name}.py", PLUGIN)
    config = {"plugin_files": ["plugins"], "isolate": ["far"], "max_restarts": 100}
    me = psutil.Process()
    gc.collect()  # Earlier tests' garbage may hold descriptors.
    before = me.num_fds(), len(me.children())

    def work(thread):
        tally = Counter()
        for step in range(CALLS):
            number = thread * CALLS + step
            far, near = host.hook.double.outcomes(number=number)
            assert near.value == (number * 2, me.pid)
            if far.error:
                assert "SIGKILL" in str(far.error)
            else:
                assert far.value[0] == number * 2
            tally["failed" if far.error else "answered"] += 1
            if (thread, step) == (0, 300) and far.value:
                os.kill(far.value[1], signal.SIGKILL)
            elif (thread, step) == (1, 900):
                host.reload("far")
            elif thread == 2 and step % 100 == 0:
                host.reload("near")
        return tally

    total, marks = Counter(), []
    with Host("soak", Specs, config) as host, ThreadPoolExecutor(THREADS) as threads:
        for _ in range(ROUNDS):
            total += sum(threads.map(work, range(THREADS)), Counter())
            host.hook.double(number=0)
            gc.collect()
            versions = sum(each.__name__ == "Doubler" for each in object.__subclasses__())
            marks.append((me.memory_info().rss, me.num_fds(), len(me.children()), versions))
    print(total, marks)
    assert total.total() == 100_000
    assert total["failed"] <= ROUNDS  # At most the one call that each kill interrupted.
    assert len({mark[1:] for mark in marks}) == 1
    assert marks[-1][0] - marks[2][0] < 3_000_000  # Less than 50 bytes for each call.
    assert (me.num_fds(), len(me.children())) == before
