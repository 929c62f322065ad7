"""Threads, forks, variables and plugins."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
from support import output_of, run_python

import libpar

SORT = """
import numpy as np, libpar
assert libpar.sort(np.array([2, 1], np.uint32))[0] == 1
print(libpar.last_backend())
"""


def test_the_gil_is_released():
    x = np.random.default_rng(1).random(2_000_000)
    entered = threading.Event()
    is_done = False

    def work():
        nonlocal is_done
        entered.set()
        libpar.sort(x, out=x)
        is_done = True

    # With no forced switches, this thread runs again only if the other gives the GIL up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=work)
        thread.start()
        entered.wait()
        was_done = is_done
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert not was_done


def test_a_daemon_thread_in_a_call_does_not_spoil_the_exit():
    code = """
import threading, time, numpy as np, libpar
class Lingers:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
lingers = Lingers()
# Globals of its own keep the thread from holding on to `lingers`.
names = {"sort": libpar.sort, "x": np.random.rand(10**6)}
threading.Thread(target=eval("lambda: any(sort(x) is x for _ in range(10**6))", names), daemon=True).start()
time.sleep(0.1)
"""
    assert output_of(code) == ""


def test_forked_workers_have_their_threads():
    code = """
import multiprocessing, os, numpy as np, libpar
def work(seed):
    x = np.random.default_rng(seed).random(10**6)
    assert (libpar.sort(x) == np.sort(x)).all()
    names = [open(f"/proc/self/task/{task}/comm").read().strip() for task in os.listdir("/proc/self/task")]
    return libpar.last_backend(), names.count("libpar")
print(work(0))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map(work, [1, 2]))
"""
    found = output_of(code, PAR_BACKEND="threads", PAR_NUM_THREADS="3", PAR_STRICT="1")
    assert found.split("\n") == ["('threads', 2)", "('threads', 2) ('threads', 2)"]


def test_the_variables_choose_a_backend():
    assert output_of(SORT, PAR_BACKEND="cpp") == "cpp"
    refused = run_python("-c", SORT, PAR_BACKEND="absent", PAR_STRICT="1")
    assert re.search("RuntimeError: .*absent", refused.stderr)


def test_a_plugin_can_be_dropped_in(tmp_path):
    root = Path(__file__).parents[2]
    sources = (root / "examples/plugins/radix32").glob("*.c")
    compiler = os.environ.get("CC", "cc")
    subprocess.run(
        [compiler, "-shared", "-fPIC", f"-I{root}/include", *sources, "-o", tmp_path / "mine.so"], check=True
    )
    assert output_of(SORT, PAR_PLUGIN_PATH=str(tmp_path), PAR_BACKEND="mine", PAR_STRICT="1") == "mine"


def test_the_module_shows_what_parctl_does():
    shown = run_python("-m", "libpar", PAR_BACKEND="threads")
    assert shown.returncode == 0
    assert libpar.__version__ in shown.stdout and "threads.so" in shown.stdout
