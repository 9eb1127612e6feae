import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import inarow

BROWSER_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
TWO_PEOPLE = "x=human&o=human"
NOVICE = "run:<b>novice/best"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(CHROMIUM is None, reason="These tests need Chromium or Chrome on the PATH."),
]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, server):
    """Opens a link in a new tab. No tab may raise an error or reach beyond the server."""
    errors, requests = [], []

    def new_context(**options):
        context = browser.new_context(reduced_motion="reduce", **options)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("request", lambda request: requests.append(request.url))
        return context

    def open_tab(link="", phone=None):
        if phone:
            size = {"width": phone[0], "height": phone[1]}
            contexts.append(new_context(viewport=size, has_touch=True, is_mobile=True))
        page = contexts[-1].new_page()
        page.goto(f"{server.address}/#{link}")
        expect(page.locator("#status")).not_to_be_empty()
        return page

    contexts = [new_context(permissions=["clipboard-read", "clipboard-write"])]
    yield open_tab
    for context in contexts:
        context.close()
    assert not errors
    assert all(url.startswith(server.address) for url in requests)


def cell(page, name):
    return page.get_by_role("button", name=re.compile(f"^{name},"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def play(page, *names):
    for name in names:
        cell(page, name).click()
        expect(cell(page, name)).to_have_accessible_name(
            re.compile(", (X|O|Red|Yellow|Black|White)")
        )


def expect_moves(page, *names):
    expect(page.locator("#moves b")).to_have_text(list(names))
    expect(page.locator(".cell.taken")).to_have_count(len(names))


def expect_score(page, x, ties, o):
    expect(page.locator(".wins, #ties")).to_have_text([str(x), str(ties), str(o)])


def follow(page, link):
    page.evaluate("(link) => (location.hash = link)", link)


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


def test_a_card_gives_strength_meanings_and_patterns(visit):
    page = visit("picked=pretrained:6x6")
    expect(page.locator("#strength")).to_contain_text("As Xproven winAs Olost anywayAccuracy9")
    page.locator("#training").click()
    expect(page.locator("#meanings dt")).to_have_text(
        ["symmetry", "exploiter", "game-value", "solver"]
    )
    page.get_by_label("Run").select_option("pretrained:gomoku")
    expect(page.locator("#found")).to_have_text(
        "It found 572 patterns in 4 shapes, all of the game's."
    )
    expect(page.locator("#shapes span")).to_have_text(["× 165", "× 165", "× 121", "× 121"])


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
    expect(audit).to_contain_text("3x3, on 3x3 from the empty board.\nWhen it plays X: proven")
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


def test_an_unsolved_position_says_what_would_help(visit):
    page = visit(f"game=connect4&{TWO_PEOPLE}")
    unsolved = {"value": "unknown", "results": [None] * 35 + ["unknown"] * 7, "mistakes": []}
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


def test_show_me_how_to_beat_it_replays_a_win_over_the_picked_checkpoint(visit):
    page = visit("game=4x4&x-name=Ann")
    page.get_by_label("Run").select_option(label="<b>novice (3x3)")
    page.get_by_label("Checkpoint").select_option(label="step 0")
    press(page, "Show me how to beat it")
    expect(page.locator(".cell.taken")).to_have_count(1)
    expect(page.locator("#status")).to_have_text("Ann wins")
    assert "step-000000000000" in page.url
    expect(page.locator("#moves em", has_text="?").first).to_be_visible()
    expect_score(page, 0, 0, 0)


def test_a_network_is_beaten_from_the_position_on_the_board(visit):
    page = visit("game=6x6&o=pretrained:6x6&moves=19-14-15-21")
    press(page, "Beat it from this position")
    expect(page.locator("#audit")).to_contain_text("after b4 c3 d3 d4.\nWhen it plays O: this seat")
    press(page, "To the latest move")
    expect(page.locator("#status")).to_have_text("You win")
    assert "moves=19-14-15-21-" in page.url
    expect(page.locator("#labels")).to_contain_text("solver")

    guide = page.locator("#guide")
    press(page, "Play this line yourself")
    expect(page.locator("#moves li")).to_have_count(4)
    expect(page.locator(".hinted")).to_have_count(1)
    page.locator(".cell.free:not(.hinted)").first.click()
    expect(guide).to_contain_text("has left the line")
    press(page, "Undo")
    expect(guide).to_contain_text("next, to win in")
    for _ in range(int(re.search(r"in (\d+) more", guide.text_content())[1])):
        expect(guide).to_contain_text("next")
        play(page, guide.text_content().split()[1])
    expect(page.locator("#status")).to_have_text("You win")
    press(page, "New game")
    expect(page.locator("#audit, #guide")).to_have_text(["", ""])


def test_a_pretrained_network_makes_way_for_that_of_another_board(visit):
    page = visit("game=4x4&o=pretrained:4x4")
    page.get_by_label("6×6").check()
    expect(page.get_by_label("Who plays O")).to_have_value("pretrained:6x6")
    play(page, "c3")
    expect(page.locator(".cell.taken")).to_have_count(2)


def test_a_run_brings_its_own_game(visit):
    page = visit()
    page.get_by_label("Run").select_option(label="own/patterns (triangles)")
    press(page, "Play it")
    expect(page.locator("#rules")).to_contain_text("own 2 patterns")
    expect(page.get_by_role("checkbox", name="Gravity")).to_be_disabled()
    expect(page.locator("#left-out")).to_have_text("Could not be read: damaged.")
    play(page, "b2")
    expect(page.locator(".cell.taken")).to_have_count(2)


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
