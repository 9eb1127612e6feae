import json
import re

from playwright.sync_api import expect

from tests.web.browsing import IN_A_BROWSER, TWO_PEOPLE, cell, expect_moves, play, press

pytestmark = IN_A_BROWSER


def test_gomokus_analysis_tells_the_certain_from_estimates(visit):
    page = visit(f"game=gomoku&{TWO_PEOPLE}&moves=0-224-112-210-113-14-114-223&shown=2&analysis=on")
    expect(page.locator("#verdict")).to_have_text("No forced win was found.")
    expect(page.locator("#estimate")).to_have_text(
        re.compile(r"Estimate: Pretrained Gomoku rates it \+0\.\d\d for Black|\+1\.00 for Black")
    )
    assert 1 <= page.locator(".preference:not(:empty)").count() <= 5
    press(page, "To the latest move")
    expect(page.locator("#verdict")).to_contain_text("Certain: Black has a forced win.")
    expect(page.locator("#estimate")).to_be_empty()
    for name in "g8", "k8":
        expect(cell(page, name).locator(".result")).to_have_text("✓")


def test_in_a_won_position_only_the_move_that_makes_five_has_a_tick(visit):
    page = visit(f"game=gomoku&{TWO_PEOPLE}&moves=112-0-113-30-114-60-115-90&analysis=on")
    ticked = page.locator(".cell", has_text="✓")
    expect(ticked).to_have_count(2)
    expect(ticked.first).to_have_accessible_name(re.compile("^g8,"))
    page.get_by_label("Analysis").uncheck()
    play(page, "l8")
    page.get_by_label("Numbers").check()
    ring = "(cell) => getComputedStyle(cell, '::after').borderColor"
    _, green, _ = map(int, re.findall(r"\d+", cell(page, "h8").evaluate(ring)))
    assert green > 200  # bright enough to stand out on a black stone


def test_an_unsolved_position_says_what_would_help(visit):
    page = visit(f"game=connect4&{TWO_PEOPLE}")
    unsolved = {"value": "unknown", "results": [None] * 35 + ["unknown"] * 7, "quickest": []}
    page.route(
        "**/solution", lambda route: route.fulfill(body=json.dumps({"answer": unsolved}) + "\n")
    )
    page.route(
        "**/game",
        lambda route: route.fulfill(json={**route.fetch().json(), "advice": "Get the book."}),
    )
    play(page, "column 4 row 1")
    page.get_by_label("Analysis").check()
    expect(page.locator("#verdict")).to_have_text("Not solved in the time allowed.")
    expect(page.locator("#advice")).to_have_text("Get the book.")


def test_analysis_labels_cells_marks_mistakes_and_steps_back(visit):
    page = visit(f"{TWO_PEOPLE}&moves=4-1")
    page.get_by_label("Analysis").check()
    expect(page.locator("#moves em")).to_have_text(["", "?"])
    expect(page.locator("#verdict")).to_have_text(
        "b1 was a mistake: it turned a tie into a loss. X wins with perfect play."
    )
    press(page, "One move back")
    results = ["tie", "loss", "tie", "loss", "", "loss", "tie", "loss", "tie"]
    expect(page.locator(".result")).to_have_text(results)
    expect(page.locator(".preference:not(:empty)")).to_have_count(8)
    expect(page.locator(".chosen")).to_have_count(1)
    play(page, "c3")
    expect_moves(page, "b2", "c3")

    expect(page.locator("#legend")).to_have_text(re.compile(r"is its choice\.$"))
    page.get_by_label("Misère").check()
    expect(page.locator("#legend")).to_contain_text("<b>novice was trained on other rules: 3x3.")


def test_the_graph_leads_to_a_mistake_and_its_better_line_is_stepped_through(visit):
    page = visit(f"{TWO_PEOPLE}&moves=4-1-0-8-6-3-2&analysis=on")
    expect(page.locator("#review-progress")).to_have_text("1 mistake found.")
    # x's value is 0 for two positions, and 1 from then on.
    path = page.locator("#graph .certain").get_attribute("d")
    assert re.findall(r"L\S+ (\d+)", path) == ["36", *"000000"]
    page.locator("#graph circle").click()
    expect(page.locator("#verdict")).to_contain_text("b1 was a mistake")
    expect(page.locator("#best-title")).to_have_text("Best line in place of move 2, b1")

    better, reply, *_ = page.locator("#line button").all_text_contents()
    assert better in ("a1", "a3", "c1", "c3")
    page.locator("#line button").first.click()
    expect(cell(page, better)).to_have_accessible_name(re.compile(", O, last move"))
    expect(page.locator("#verdict")).to_have_text("Perfect play ends in a tie.")
    page.keyboard.press(".")
    expect(cell(page, reply)).to_have_accessible_name(re.compile(", X, last move"))
    cell(page, "b1").click(force=True)
    expect(page.locator(".cell.taken")).to_have_count(3)
    press(page, "Back to the game")
    expect(cell(page, "b1")).to_have_accessible_name(re.compile(", O, last move"))
    assert "moves=4-1-0-8-6-3-2&shown=2" in page.url
    page.locator("#line button").first.click()
    expect(page.locator("#status")).to_have_text("The best line, not the game")
    page.keyboard.press("a")
    expect(page.locator("#status")).to_have_text("Player X to move")


def test_a_review_shows_its_progress_and_tells_estimates_apart(visit):
    page = visit(f"game=gomoku&{TWO_PEOPLE}&moves=112-128-114-113-98-130")
    held = []
    page.route("**/review", held.append, times=1)
    page.get_by_label("Analysis").check()
    expect(page.locator("#review-progress")).to_have_text("Reviewing move 1 of 6…")
    held[0].continue_()
    expect(page.locator("#verdict")).to_contain_text(
        "k9 was probably a mistake: it allows a forced win."
    )
    expect(page.locator("#graph circle.probable")).to_have_count(1)
    assert page.locator("#graph .estimated").get_attribute("d")
    expect(page.locator("#review-legend")).to_contain_text("Knowledge: rule-family, planning.")
