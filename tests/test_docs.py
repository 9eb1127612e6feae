import re
import runpy
from pathlib import Path

import pytest

import inarow
from docs.make_tables import MEASURED, cards, filled

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_api_page_is_current_and_has_every_export():
    page = runpy.run_path(ROOT / "docs" / "make_api.py")["page"]()
    assert page == (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), "run: make api"
    assert all(f"## inarow.{name}\n" in page for name in inarow.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_table_of_figures_is_what_its_benchmark_recorded(page):
    text = page.read_text(encoding="utf-8")
    assert filled(text) == text, "run: make tables"


def test_the_cards_of_pretrained_players_are_what_the_benchmarks_recorded():
    assert MEASURED.read_text(encoding="utf-8") == cards(), "run: make tables"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
    for link in re.findall(r"\]\(([^):\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_docs_link_every_example():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    examples = [path.name for path in (ROOT / "examples").iterdir() if path.is_file()]
    assert [name for name in examples if f"examples/{name})" not in text] == []
