"""The collector's pause during imports."""

import gc
import subprocess
import sys

import pytest

from cisnet_mmseg.process import importing


@pytest.mark.parametrize("before", [gc.enable, gc.disable])
def test_a_program_that_imports_us_keeps_its_collector_as_it_was(before):
    before()
    try:
        state = gc.isenabled(), gc.get_freeze_count()
        with pytest.raises(ImportError), importing():
            assert not gc.isenabled()
            raise ImportError
        assert (gc.isenabled(), gc.get_freeze_count()) == state
    finally:
        gc.enable()


def test_a_command_still_collects_what_it_makes():
    code = (
        "import gc, weakref; from cisnet_mmseg.cli.main import console\n"
        "assert console('config') == 0 and gc.get_freeze_count() > 10_000\n"
        "class Cycle: pass\n"
        "x = Cycle(); x.me = x; seen = weakref.ref(x); del x\n"
        "lists = [[] for _ in range(100_000)]\n"
        "assert seen() is None\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
