"""The limits of a container, a Slurm job or a systemd unit, from mocks of /proc and /sys."""

import pytest

from thalweg import machine

GB = 10**9


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Takes /proc/self/cgroup, each mount's root, folder, type and options, and their files."""

    def make(cgroup, mounts, files):
        files = files | {
            "self/cgroup": cgroup,
            "self/mountinfo": "".join(
                f"30 24 0:26 {root} {tmp_path / folder} rw shared:4 - {kind} none {options}\n"
                for root, folder, kind, options in [("/", "disk", "ext4", "rw"), *mounts]
            ),
            "meminfo": "MemAvailable: 900000000 kB",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n".replace("\n\n", "\n"))

    monkeypatch.setattr(machine, "_PROC", tmp_path)
    monkeypatch.setattr(machine.os, "cpu_count", lambda: 64)
    monkeypatch.setattr(machine.os, "sysconf", lambda name: 10**6)
    return make


def test_the_least_along_the_path_holds_less_what_cannot_be_reclaimed(system):
    files = {
        "v2/slurm/memory.max": 100 * GB,
        "v2/slurm/cpu.max": "3200000 100000",
        "v2/slurm/job/memory.max": 8 * GB,
        "v2/slurm/job/memory.current": 6 * GB,
        "v2/slurm/job/memory.stat": f"file {4 * GB}\nactive_file {GB}\ninactive_file {2 * GB}",
        "v2/slurm/job/cpu.max": "250000 100000",
        "v2/slurm/job/step/memory.max": "max",
        "v2/slurm/job/step/cpu.max": "max 100000",
        "v2/slurm/other/memory.max": GB,
    }
    system("0::/slurm/job/step", [("/", "v2", "cgroup2", "rw")], files)
    assert machine.core_quota() == 3
    machine.require_memory("a grid", 5 * GB)
    with pytest.raises(machine.TooLargeError, match=r"but 5\.0 GB is available"):
        machine.require_memory("a grid", 5.1 * GB)


@pytest.mark.parametrize(("root", "own"), [("/", "docker/abc"), ("/docker/abc", ".")])
def test_version_1_limits_hold_on_a_host_and_in_a_container(system, root, own):
    files = {
        "cpu/cpu.cfs_quota_us": -1,
        "cpu/cpu.cfs_period_us": 100000,
        f"cpu/{own}/job/cpu.cfs_quota_us": 200000,
        f"cpu/{own}/job/cpu.cfs_period_us": 50000,
        f"memory/{own}/memory.limit_in_bytes": 4 * GB,
        f"memory/{own}/memory.usage_in_bytes": 3 * GB,
        f"memory/{own}/memory.stat": f"inactive_file 0\ntotal_inactive_file {GB}",
    }
    mounts = [(root, "cpu", "cgroup", "rw,cpu,cpuacct"), (root, "memory", "cgroup", "rw,memory")]
    system("5:cpu,cpuacct:/docker/abc/job\n4:memory:/docker/abc\n3:cpuset:/\n0::/", mounts, files)
    assert (machine.core_quota(), machine._available_memory()) == (4, 2 * GB)


def test_a_container_with_its_own_namespace_is_limited_at_the_root(system):
    files = {"v2/memory.max": 2 * GB, "v2/cpu.max": "50000 100000"}
    system("0::/", [("/", "v2", "cgroup2", "rw")], files)
    assert (machine.core_quota(), machine._available_memory()) == (1, 2 * GB)


def test_without_cgroups_the_whole_machine_is_offered(system):
    system("", [], {})
    assert (machine.core_quota(), machine._available_memory()) == (64, 921.6 * GB)
