import re

import pytest
from playwright.sync_api import expect

import inarow
from tests.web.browsing import (
    IN_A_BROWSER,
    NOVICE,
    TWO_PEOPLE,
    cell,
    expect_moves,
    expect_score,
    follow,
    play,
    press,
)

pytestmark = IN_A_BROWSER


def test_a_person_who_follows_the_hints_ties_with_perfect(visit):
    page = visit()
    page.get_by_label("Who plays O").select_option("perfect")
    for _ in range(5):
        expect(page.locator("#status")).to_have_text("Your move")
        press(page, "Hint")
        expect(page.locator("#note")).to_contain_text("is a best move")
        play(page, page.locator(".hinted").get_attribute("aria-label")[:2])
    expect(page.locator("#status")).to_have_text("It’s a tie")
    expect_score(page, 0, 1, 0)

    press(page, "Undo")
    expect_score(page, 0, 0, 0)
    press(page, "Undo")
    expect(page.locator(".cell.taken")).to_have_count(6)


def test_two_programs_play_and_the_score_follows_them(visit):
    page = visit("game=4x4k3&x=perfect&o=minimax:hard")
    expect(page.locator("#status")).to_have_text("Perfect wins")
    expect(page.locator(".in-line[data-seat=x].last")).to_have_count(1)
    press(page, "New game")
    expect_score(page, 2, 0, 0)
    press(page, "Swap seats")
    expect(page.locator("#status")).to_have_text("Hard wins")
    expect_score(page, 1, 0, 2)

    press(page, "Undo")
    expect(page.locator("#pause")).to_have_text("Resume")
    expect_score(page, 0, 0, 2)
    press(page, "Resume")
    expect_score(page, 1, 0, 2)


def test_thinking_shows_its_depth_and_new_game_abandons_it(visit):
    page = visit("game=8x8k5&o=perfect")
    play(page, "d4")
    expect(page.locator("#status")).to_have_text("Perfect is thinking")
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/move")):
        press(page, "New game")
    expect_moves(page)
    expect(page.locator("#thinking")).to_be_hidden()
    play(page, "a1")
    expect(page.locator("#depth")).to_have_text(re.compile(r"depth \d+"))


def test_a_reply_that_arrives_after_new_game_is_dropped(visit):
    page = visit()
    with page.expect_event("requestfinished", lambda request: request.url.endswith("/move")):
        page.clock.install()
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))  # holds the program's move
        play(page, "b2")
    press(page, "New game")
    expect_moves(page)
    page.clock.run_for(10_000)
    page.get_by_label("Who plays O").select_option("human")
    play(page, "a1")
    expect_moves(page, "a1")


def test_quick_taps_stack_in_a_column_and_tabs_are_apart(visit):
    first, second = (visit(f"game=4x4+gravity&{TWO_PEOPLE}") for _ in range(2))
    cell(first, "column 2 row 4").dblclick()
    expect_moves(first, "2", "2")
    held = []
    second.route("**/game", held.append, times=1)
    second.keyboard.type("441")
    second.wait_for_timeout(0)
    held[0].continue_()
    expect_moves(second, "4", "4", "1")
    expect_moves(first, "2", "2")


def test_a_second_tap_never_plays_for_a_program(visit):
    page = visit("game=connect4&o=random")
    cell(page, "column 4 row 6").dblclick()
    expect(page.locator("#moves li")).to_have_count(2)
    expect(page.locator("#status")).to_have_text("Your move")
    expect(page.locator(".cell.taken[data-seat=x]")).to_have_count(1)


def test_connect_four_has_discs_numbered_columns_and_its_name(visit):
    page = visit(f"game=6x7+gravity&{TWO_PEOPLE}&picked=pretrained:connect4")
    expect(page.locator("#column-names span")).to_have_text([*"1234567"])
    cell(page, "column 3 row 6").hover()
    expect(page.locator(".cell.aimed")).to_have_accessible_name("column 3 row 1, empty")
    page.keyboard.type("4453")
    expect_moves(page, *"4453")
    expect(page.locator(".cell.aimed")).to_have_accessible_name("column 3 row 2, empty")
    cell(page, "column 3 row 6").press("ArrowRight")
    expect(page.locator(".cell.aimed")).to_have_accessible_name("column 4 row 3, empty")
    expect(page.locator("#status")).to_have_text("Red to move")
    page.get_by_label("Who plays Yellow").select_option(label="Pretrained Connect Four")
    expect(page.locator("#strength")).to_contain_text("As Red against Perfect")
    assert "6x7" not in page.url + page.locator("main").text_content()

    page.get_by_label("Misère").check()
    expect(page.locator("#note")).to_contain_text("trained on other rules: Connect Four.")
    page.get_by_label("4×4").check()
    expect(page.locator("#rules")).to_have_text("Get 4 in a row and you lose.")


def test_gomoku_on_a_phone_takes_two_taps(visit):
    page = visit(TWO_PEOPLE, phone=(360, 640))
    page.get_by_role("radio", name="Gomoku").tap()
    expect(page.locator(".cell")).to_have_count(225)
    expect(page.locator("#board")).to_be_in_viewport(ratio=1)
    for name in "h7", "h8":
        cell(page, name).tap()
        expect(page.locator(".cell.aimed")).to_have_accessible_name(f"{name}, empty")
    expect_moves(page)
    cell(page, "h8").tap()
    expect_moves(page, "h8")
    cell(page, "i9").tap()
    press(page, "Play i9")
    expect_moves(page, "h8", "i9")

    expect(cell(page, "i9").get_by_text("2")).to_be_hidden()
    page.get_by_label("Numbers").check()
    expect(cell(page, "i9").get_by_text("2")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_gomoku_by_keyboard_against_a_search_on_any_size(visit):
    page = visit("game=9x9k5")
    page.get_by_label("Who plays White").select_option(label="Pretrained Gomoku, search 25")
    page.get_by_label("Who plays White").focus()
    for key in "Tab", "ArrowLeft", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#moves b")).to_have_text(["d5", re.compile("[b-f][3-7]")])
    expect(page.locator("#strength")).to_contain_text("Against Rapfi")


@pytest.mark.parametrize("action", ["One move back", "Undo"])
def test_a_step_back_pauses_two_programs_even_while_a_move_arrives(visit, action):
    page = visit("game=8x8k8&x=random&o=random&moves=0-1&paused=on")
    held = []
    page.route("**/game", held.append, times=1)
    with page.expect_request("**/game"):
        press(page, "Resume")
    press(page, action)
    expect(page.locator("#moves li")).to_have_count(1 if action == "Undo" else 3)
    expect(page.locator("#pause")).to_have_text("Resume")
    expect(page.locator(".cell.taken")).to_have_count(1)


@pytest.mark.parametrize("game", ["3x3", "connect4", "gomoku"])
def test_a_phone_on_its_side_shows_the_whole_board_and_whole_names(visit, game):
    page = visit(f"game={game}&o=pretrained:{game}", phone=(740, 340))
    for part in "#board", "#status", "#undo":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    name = page.locator(".seat[data-seat=o] .name span")
    expect(name).to_contain_text("Pretrained")
    assert page.locator(".name, .player").evaluate_all(
        "(all) => all.every((one) => one.scrollWidth <= one.clientWidth)"
    )


def test_a_game_by_keyboard_with_labels_for_a_screen_reader(visit):
    page = visit(TWO_PEOPLE)
    page.get_by_label("Who plays O").focus()
    turns = ["Tab", "ArrowDown", "ArrowUp ArrowUp ArrowRight", "ArrowDown", "ArrowUp ArrowRight"]
    for number, keys in enumerate(turns, start=1):
        for key in [*keys.split(), "Enter"]:
            page.keyboard.press(key)
        expect(page.locator(".cell.taken")).to_have_count(number)
    expect(page.locator(":focus")).to_have_accessible_name("c1, X, last move, in the winning line")
    expect(page.locator("#spoken-move")).to_have_text("X played c1.")
    expect(page.locator("#status")).to_have_text("Player X wins")
    page.keyboard.press("n")
    expect_moves(page)
    expect_score(page, 1, 0, 0)


def test_boards_and_variants_on_a_phone(visit):
    page = visit(f"{TWO_PEOPLE}&o-name={'W' * 40}")
    page.set_viewport_size({"width": 320, "height": 640})
    for choice in "6×6", "Squares", "Misère":
        page.get_by_label(choice).check()
    expect(page.locator("#rules")).to_have_text("Get 4 in a row or a 2x2 square and you lose.")
    play(page, "a1", "f6", "a2", "f5", "b1", "d4", "b2")
    expect(page.locator("#status")).to_have_text(f"{'W' * 40} wins")
    expect(page.locator(".in-losing-line")).to_have_count(4)
    expect(page.locator(".in-line")).to_have_count(0)
    wins = page.locator("#status span").last.bounding_box()
    assert wins["width"] > 30
    assert wins["x"] + wins["width"] <= 320
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    follow(page, f"game=6x6&{TWO_PEOPLE}&analysis=on")
    values = page.locator(".preference:not(:empty)")
    expect(values).to_have_count(36)
    expect(values.first).to_have_css("font-size", "12px")
    assert values.evaluate_all("(all) => all.every((one) => one.scrollWidth <= one.clientWidth)")


def test_a_message_goes_when_what_it_describes_does(visit):
    page = visit(f"{TWO_PEOPLE}&moves=4-1&picked=pretrained:3x3")
    note = page.locator("#note")
    press(page, "Hint")
    expect(note).to_contain_text("is a best move")
    press(page, "One move back")
    expect(note).to_be_empty()
    expect(page.locator(".hinted")).to_have_count(0)

    press(page, "Show me how to beat it")
    audit = page.locator("aside #audit")
    expect(audit).to_have_text("You cannot beat it as O or X.")
    details = page.locator("#audit-summary")
    expect(details).to_contain_text("On 3x3 from the empty board.\nWhen it plays X: proven")
    labels = "Knowledge: none. Help: exploiter, game-value, minimax."
    expect(page.locator("#training")).to_have_text(labels)
    expect(note).to_be_empty()
    page.get_by_label("Run").select_option(NOVICE)
    expect(audit).to_be_empty()


def test_notices_outlast_the_moves_of_programs(visit):
    page = visit("game=8x8k8&x=random&o=nobody")
    press(page, "Copy link")
    expect(page.locator("#note")).to_contain_text("Copied")
    page.locator("#moves li").nth(page.locator("#moves li").count() + 1).wait_for()
    expect(page.locator("#note")).to_have_text(re.compile("takes its seat.*Copied", re.DOTALL))
    press(page, "New game")
    expect(page.locator("#note")).to_be_empty()


def test_a_typed_name_survives_a_change_of_player(visit):
    page = visit("o-name=Bob")
    page.get_by_label("Who plays O").select_option("human")
    play(page, "b2")
    expect(page.locator("#status")).to_have_text("Bob to move")


@pytest.mark.parametrize("failing", ["api/players", "api/game", "js/match.js"])
def test_a_failed_load_shows_a_message(browser, server, failing):
    with browser.new_page() as page:
        page.route(f"**/{failing}", lambda route: route.abort())
        page.goto(server.address)
        expect(page.get_by_role("alert")).to_contain_text("The page did not load.")


def test_dark_mode_follows_the_system_and_choices_are_remembered(visit):
    def colours(page):
        return page.evaluate(
            "['body', '#status'].map((at) => getComputedStyle(document.querySelector(at)).color)"
        )

    page = visit()
    light = colours(page)
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_label("Dark")).to_be_checked()
    dark = colours(page)
    page.get_by_label("Dark").uncheck()
    assert colours(page) == light != dark
    page.get_by_label("Dusk").check()
    assert colours(visit()) == colours(page) != light


def test_keys_go_to_the_game_after_an_opponent_is_chosen(visit):
    page = visit("game=connect4&score=1-0-0")
    opponent = page.get_by_label("Who plays Yellow")
    opponent.focus()
    page.keyboard.type("re")
    expect(opponent).to_have_value("minimax:medium")
    expect_score(page, 1, 0, 0)
    opponent.select_option("human")
    page.keyboard.press("4")
    expect_moves(page, "4")
    page.keyboard.press("h")
    expect(page.locator("#note")).to_contain_text("Hint")
    opponent.dispatch_event("pointerdown")
    opponent.select_option("random")
    expect(opponent).not_to_be_focused()


@pytest.mark.parametrize("game", ["connect4", "gomoku"])
def test_the_corner_of_a_round_cell_takes_a_click(visit, game):
    page = visit(f"game={game}&{TWO_PEOPLE}")
    for count in 1, 2:
        box = page.locator(".cell").nth(count).bounding_box()
        page.mouse.click(box["x"] + 2, box["y"] + 2)
        expect(page.locator(".cell.taken")).to_have_count(count)
        expect(page.locator(".cell.aimed")).to_have_count(int(game == "connect4"))


def test_each_quick_press_of_undo_counts(visit):
    page = visit(f"{TWO_PEOPLE}&moves=4-0-8-2")

    def answer_only_the_third(route):  # not by counting, as the page may withdraw a request unsent
        if route.request.post_data_json["moves"] == [4]:
            route.continue_()

    page.route("**/game", answer_only_the_third)
    page.keyboard.type("uuu")
    expect_moves(page, "b2")


@pytest.mark.parametrize("width", [320, 360])
def test_no_name_breaks_within_a_word_on_a_phone(visit, width):
    link = "game=connect4&x=pretrained:connect4&o=minimax:medium&paused=on&score=10-10-10"
    page = visit(link, phone=(width, 640))
    lines_by_word = """(spans) => spans.flatMap(({ firstChild: text }) =>
        [...text.data.matchAll(/\\S+/g)].map((word) => {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            return range.getClientRects().length;
        }))"""
    assert {*page.locator(".seat :is(.name, .player) span").evaluate_all(lines_by_word)} == {1}


def test_a_reports_plots_keep_their_size_on_a_phone(browser, runs, tmp_path):
    inarow.compare(runs / "<b>novice", out=tmp_path, openings=2)
    with browser.new_page(viewport={"width": 320, "height": 640}) as page:
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("Math.min(...[...document.images].map(({ width }) => width))") == 704
        assert page.evaluate("document.documentElement.scrollWidth") == 320
