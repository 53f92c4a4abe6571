import pytest

from intent_gate.models.memory import available_memory

V2 = {
    "proc/self/cgroup": "0::/slice/unit\n",
    "sys/fs/cgroup/slice/unit/memory.max": "max\n",
    "sys/fs/cgroup/slice/memory.max": "1000\n",
    "sys/fs/cgroup/slice/memory.current": "900\n",
    "sys/fs/cgroup/slice/memory.stat": "anon 650\nactive_file 50\ninactive_file 200\n",
}
V1_IN_A_CONTAINER = {
    "proc/self/cgroup": "4:memory:/docker/abc\n1:cpu:/\n0::/\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "2000\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": "1500\n",
    "sys/fs/cgroup/memory/memory.stat": "inactive_file 1\ntotal_inactive_file 100\n",
}


@pytest.mark.parametrize(("files", "room"), [({}, 8192), (V2, 350), (V1_IN_A_CONTAINER, 600)])
def test_the_tightest_limit_counts_and_cached_files_do_not(write, tmp_path, files, room):
    write("proc/meminfo", "MemTotal:  100 kB\nMemAvailable:     8 kB\n")
    for name, content in files.items():
        write(name, content)
    assert available_memory(tmp_path) == room


def test_a_machine_that_does_not_say_has_no_figure(tmp_path):
    assert available_memory(tmp_path) is None
