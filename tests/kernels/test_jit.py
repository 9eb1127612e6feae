"""The compile cache, in fresh processes that use a small copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import inarow

pytestmark = pytest.mark.slow

INNER = """
from inarow.kernels.jit import no_alloc_kernel

@no_alloc_kernel
def step():
    return {}
"""
OUTER = """
from inarow.inner import step
from inarow.kernels.jit import kernel

@kernel
def climb(start, times):
    return start if times == 0 else climb(start + step(), times - 1)

@kernel
def twice(start):
    return climb(start, 2)

@kernel
def four_times(start):
    return twice(twice(start))
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "inarow"
    (folder / "kernels").mkdir(parents=True)
    for name in ("kernels/jit.py", "kernels/boxing.py", "errors.py", "interrupts.py"):
        shutil.copy(Path(inarow.__file__).parent / name, folder / name)
    (folder / "__init__.py").touch()
    (folder / "inner.py").write_text(INNER.format(1))
    (folder / "outer.py").write_text(OUTER)
    return folder


def run(package, *starts, function="twice"):
    """What `function` returns for each of `starts`, and how many of them came from the cache."""
    code = (
        f"from inarow.outer import {function} as function;"
        f"print(*map(function, {starts}), sum(function.stats.cache_hits.values()))"
    )
    nowhere = str(package / "__init__.py" / "cache")
    settings = {"PYTHONPATH": "", "NUMBA_CACHE_DIR": "", "HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(
        command, cwd=package.parent, env=os.environ | settings, text=True
    ).split()


def test_the_cache_serves_a_second_process_until_any_compiled_file_changes(package):
    assert run(package, 1, 0.5) == ["3", "2.5", "0"]
    (package / "plain.py").write_text("NOT_COMPILED = 1")
    assert run(package, 0.5, 1) == ["2.5", "3", "2"]
    (package / "inner.py").write_text(INNER.format(10))
    assert run(package, 1) == ["21", "0"]


def test_python_can_call_a_kernel_that_was_cached_for_other_kernels(package):
    assert run(package, 1, function="four_times") == ["5", "0"]
    assert run(package, 1) == ["3", "0"]
    assert run(package, 1) == ["3", "1"]


def test_a_truncated_cache_file_is_compiled_again(package):
    run(package, 1)
    for file in (package / "__pycache__").iterdir():
        file.write_bytes(file.read_bytes()[:200])
    assert run(package, 1) == ["3", "0"]


def test_kernels_run_with_no_writable_folder(package):
    (package / "__pycache__").touch()  # a file in the way stops root too
    assert run(package, 1) == ["3", "0"]
    assert not list(package.parent.rglob("*.nbc"))


@pytest.mark.parametrize("name", ["envs", "agents"])
def test_the_linked_folders_refuse_a_second_name(name):
    with pytest.raises(ImportError, match=f"as 'inarow.{name}'"):
        __import__(name)


def test_running_without_the_compiler_is_refused_with_the_cause():
    command = [sys.executable, "-m", "inarow", "solve", "3x3"]
    ran = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True)
    assert (ran.returncode, ran.stderr[:30]) == (2, b"Error: Unset NUMBA_DISABLE_JIT")
