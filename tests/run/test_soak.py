import sys

import pytest

from benchmarks.soak import growth, soak


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at processes through /proc")
def test_a_short_soak_leaves_no_more_processes_or_files_than_it_began_with(tmp_path):
    first, last = soak(30, tmp_path, every=10)
    assert (first.requests, last.requests) == (18, 30)
    assert set(growth(first, last)) <= {"memory_mb"}  # memory takes the full soak to judge
