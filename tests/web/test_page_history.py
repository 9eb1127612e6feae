import re

import pytest
from playwright.sync_api import expect

import inarow
from tests.web.browsing import (
    IN_A_BROWSER,
    TWO_PEOPLE,
    expect_moves,
    expect_score,
    follow,
    play,
    press,
)

pytestmark = IN_A_BROWSER


@pytest.mark.parametrize(
    ("game", "pasted", "moves", "ending"),
    [
        ("gomoku", "1. H8 i9\n2. a15", ["h8", "i9", "a15"], ".sgf"),
        ("connect4", "445", "445", ".jsonl"),
    ],
)
def test_pasted_moves_are_saved_and_open_again_on_their_own_board(
    visit, tmp_path, game, pasted, moves, ending
):
    page = visit(f"game={game}")
    page.get_by_text("Open or save a game").click()
    page.get_by_label("Moves as text").fill("z99")
    press(page, "Open this text")
    expect(page.locator("#file-error")).to_contain_text("Move 1 is off the board")
    page.get_by_label("Moves as text").fill(pasted)
    press(page, "Open this text")
    expect_moves(page, *moves)
    with page.expect_download() as saving:
        press(page, f"Save {ending}")
    saving.value.save_as(file := tmp_path / saving.value.suggested_filename)
    assert len(inarow.read_games(file, game)[0]) == 3

    page.get_by_label("3×3").check()
    expect_moves(page)
    page.locator("#file").set_input_files(file)
    expect_moves(page, *moves)
    press(page, "One move back")
    expect(page.locator(".cell.taken")).to_have_count(2)


def test_history_restores_the_score_with_its_game(visit):
    page = visit(f"{TWO_PEOPLE}&x-name=Ann&o-name=Bob&moves=0-3-1-4")
    play(page, "c1")
    for action, score in ("Swap seats", (0, 0, 1)), ("Undo", (0, 0, 0)), ("New game", (1, 0, 0)):
        press(page, action)
        expect(page.locator(".in-line")).to_have_count(0)
        expect_score(page, *score)
        page.go_back()
        expect(page.locator("#status")).to_have_text("Ann wins")
        expect_score(page, 1, 0, 0)
    press(page, "Undo")
    expect_score(page, 0, 0, 0)
    play(page, "c1")
    expect_score(page, 1, 0, 0)


def test_back_over_a_swap_keeps_the_score_against_a_program(visit):
    page = visit("o=perfect&moves=0-3-1-4")
    play(page, "c1")
    press(page, "Swap seats")
    expect_score(page, 0, 0, 1)
    page.go_back()
    expect(page.locator("#status")).to_have_text("You win")
    expect_score(page, 1, 0, 0)
    page.reload()
    expect_score(page, 1, 0, 0)


def test_a_variant_keeps_the_board_and_back_restores_what_a_click_replaced(visit):
    page = visit(f"game=8x8k5&{TWO_PEOPLE}&moves=0-1")
    page.get_by_role("checkbox", name="Gravity").check()
    expect(page.locator("#rules")).to_contain_text("Get 5 in a row to win. Marks fall")
    page.get_by_role("radio", name="Connect Four").check()
    expect(page.locator(".cell")).to_have_count(42)
    play(page, "column 4 row 1")
    page.get_by_label("3×3").check()
    expect(page.locator("#rules")).to_have_text("Get 3 in a row to win.")

    page.go_back()
    expect_moves(page, "4")
    expect(page.get_by_role("radio", name="Connect Four")).to_be_checked()
    page.evaluate("history.go(-2)")
    expect_moves(page, "a1", "b1")
    expect(page.locator("#rules")).to_have_text("Get 5 in a row to win.")
    page.evaluate("history.go(2)")
    expect_moves(page, "4")


def test_a_link_carries_the_pick_and_the_pause_and_a_bad_one_changes_nothing(visit):
    page = visit("x=random&o=random&moves=4-1&paused=on")
    page.get_by_label("Checkpoint").select_option(label="step 0")
    press(page, "One move back")
    expect(page).to_have_url(re.compile("shown=1"))
    address = page.url
    page.reload()
    expect(page.get_by_label("Checkpoint")).to_have_value(re.compile("step-0+$"))
    expect(page.locator("#pause")).to_have_text("Resume")
    expect(page.locator(".cell.taken")).to_have_count(1)

    for link, reason in [
        ("game=chess&x=perfect&x-name=Ann&analysis=on", "'chess' is not a game"),
        ("moves=b2", "must be cell numbers"),
        ("moves=4&shown=2", "from 0 to 1 moves"),
        ("top", "names no game"),
    ]:
        follow(page, link)
        expect(page.locator("#note")).to_contain_text(reason)
        assert page.url == address


def test_the_link_restores_the_game_and_names_stay_text(visit):
    name = "<img src=x onerror=alert(1)>&o=1"
    page = visit(f"game=5x5+misere&{TWO_PEOPLE}")
    page.get_by_label("Name of X").fill(name)
    play(page, "c3", "e1")
    press(page, "Copy link")
    expect(page.locator("#note")).to_contain_text("Copied")

    restored = visit(page.evaluate("navigator.clipboard.readText()").partition("#")[2])
    expect_moves(restored, "c3", "e1")
    expect(restored.get_by_label("Misère")).to_be_checked()
    expect(restored.locator("#status")).to_have_text(f"{name} to move")


@pytest.mark.parametrize(
    ("link", "note"),
    [
        ("moves=4-4", "That link does not work. That cell is taken."),
        ("picked=nobody", "The checkpoint that the link picks is not here."),
        ("o=py:module:name", "That player is not here, so Medium takes its seat."),
        ("game=4x4&o=run:<b>novice/best", "<b>novice cannot play 4x4"),
        ("game=3x3+misere&o=run:<b>novice/best", "trained on other rules: 3x3."),
    ],
)
def test_what_is_amiss_in_a_link_is_explained(visit, link, note):
    expect(visit(link).locator("#note")).to_contain_text(note)


def test_a_copied_link_has_the_score(visit):
    page = visit(f"{TWO_PEOPLE}&moves=0-3-1-4&score=2-1-0")
    play(page, "c1")
    expect_score(page, 3, 1, 0)
    copy = visit(page.url.partition("#")[2])
    expect_score(copy, 3, 1, 0)
    press(copy, "Undo")
    expect_score(copy, 2, 1, 0)


def test_a_new_opponent_is_not_credited_with_a_finished_game(visit):
    page = visit("o=minimax:easy&moves=0-3-1-4")
    play(page, "c1")
    page.get_by_label("Who plays O").select_option("perfect")
    expect_moves(page)
    expect_score(page, 0, 0, 0)
    page.get_by_label("Who plays O").select_option("random")
    for opponent in "perfect", "minimax:easy":
        page.go_back()
        expect(page.get_by_label("Who plays O")).to_have_value(opponent)
    expect(page.locator("#status")).to_have_text("You win")
    expect_score(page, 1, 0, 0)


def test_opening_a_game_loses_neither_players_nor_score(visit, tmp_path):
    page = visit("o=minimax:easy&moves=0-3-1-4&x-name=Ann")
    play(page, "c1")
    (saved,) = inarow.write_games(tmp_path / "saved.jsonl", [[0, 3, 1, 4, 2]], "3x3")
    with page.expect_response("**/game"):
        page.locator("#file").set_input_files(saved)
    press(page, "New game")
    expect_moves(page)
    expect_score(page, 1, 0, 0)

    (other,) = inarow.write_games(tmp_path / "other.txt", [[4]], "3x3")
    page.locator("#file").set_input_files(other)
    expect(page.locator("#status")).to_have_text("Player O to move")
    page.go_back()
    expect(page.locator("#status")).to_have_text("Ann to move")
    expect(page.get_by_label("Who plays O")).to_have_value("minimax:easy")
    expect_score(page, 1, 0, 0)


def test_pasted_moves_wait_for_their_board_while_programs_play(visit):
    page = visit("game=8x8k8&x=random&o=random")
    page.get_by_text("Open or save a game").click()
    page.get_by_label("Moves as text").fill("4453.")
    page.get_by_role("radio", name="Connect Four").check()
    expect(page.locator(".cell")).to_have_count(42)
    page.locator("#moves li").first.wait_for()
    press(page, "Open this text")
    expect_moves(page, *"4453")
    play(page, "column 1 row 1")
    expect(page.get_by_label("Moves as text")).to_have_value("4 4 5 3 1")
