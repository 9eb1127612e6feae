"""Uses the built wheel from a new environment, in a folder with its own envs/ and agents/."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import venv
import zipfile
from pathlib import Path

import pytest

from inarow.loading.source import pretrained_names

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
LINKED = ("envs", "agents", "configs")


def package_files():
    """Each file of the package in this checkout, by its place in an installation."""
    places = {"inarow": "inarow"} | {name: f"inarow/{name}" for name in LINKED}
    return {
        f"{place}/{Path(folder, name).relative_to(ROOT / top).as_posix()}": Path(folder, name)
        for top, place in places.items()
        for folder, _, names in os.walk(ROOT / top)
        for name in names
        if name not in LINKED
    }


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source distribution, so that both are checked."""
    out = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", out, ROOT], check=True)
    return next(out.glob("*.whl"))


@pytest.fixture(scope="module")
def scripts(wheel, tmp_path_factory):
    """The new environment's folder of programs. It borrows our dependencies and compiled code."""
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": home})
    install = ["--python", home, "install", "--no-deps", "--no-index", "--force-reinstall", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for place, file in package_files().items():
        if file.suffix == ".nbc" and (copy := Path(paths["purelib"], place)).parent.is_dir():
            shutil.copy(file, copy)
    return Path(paths["scripts"])


@pytest.fixture
def start(scripts, tmp_path):
    for name in LINKED:
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("OWNER = 'user'")

    def start(program, *arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [scripts / program, *arguments]
        return subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
        )

    return start


def output(process):
    with process:
        text = process.stdout.read()
    assert process.returncode == 0
    return text


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == {place for place in package_files() if "__pycache__" not in place}
    assert {"inarow/configs/3x3.yaml", "inarow/solver/exact/books/6x6.npz"} <= shipped


def test_the_commands_work(start):
    def inarow(line):
        return json.loads(output(start("inarow", *line.split(), "--json")))

    assert inarow("train 3x3 steps=2000 --out run")["last"]["step"] >= 2000
    assert [row["win"] for row in inarow("eval run --against perfect --games 10")] == [0, 0]
    assert inarow("audit run")["x"]["value"] == "tie"
    assert inarow("solve 6x6 --value-only")["value"] == "win"


def test_the_page_is_served(start):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with start("inarow", "serve", "--port", "0") as server:
        try:
            address = re.search(r"http://127.0.0.1:\d+", server.stdout.readline())[0]
            page = direct.open(address).read()
            players = direct.open(f"{address}/api/players").read().decode()
        finally:
            server.terminate()
    assert page == (ROOT / "inarow" / "web" / "static" / "index.html").read_bytes()
    assert all(name in players for name in ["perfect", *pretrained_names()])


def test_gymnasium_finds_the_environment_with_no_import(start, scripts):
    code = (
        "import gymnasium, sys; env = gymnasium.make('inarow:inarow/Board-v1'); env.reset();"
        "import envs, agents; print(envs.OWNER, agents.OWNER, sys.modules[env.__module__].__file__)"
    )
    *owners, file = output(start("python", "-c", code)).strip().split(maxsplit=2)
    assert owners == ["user", "user"]
    assert Path(file).is_relative_to(scripts.parent)
