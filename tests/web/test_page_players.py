import re
import shutil

from playwright.sync_api import expect

from tests.web.browsing import IN_A_BROWSER, expect_score, play, press

pytestmark = IN_A_BROWSER


def test_a_card_gives_strength_meanings_and_patterns(visit):
    page = visit("picked=pretrained:6x6")
    told = page.locator("#strength > *")
    expect(told).to_contain_text(["As X", "proven win", "It beats every", "As O", "lost anyway"])
    expect(told).to_contain_text(["Accuracy", "96.9%", "in random positions"])
    page.get_by_label("Run").select_option("pretrained:connect4")
    expect(told).to_contain_text(["Audit", "refuted", "wins 89.0%", "A sample of 400 games."])
    page.get_by_label("Run").select_option("pretrained:6x6")
    page.locator("#training").click()
    expect(page.locator("#meanings dt")).to_have_text(
        ["symmetry", "exploiter", "game-value", "solver"]
    )
    page.get_by_label("Run").select_option("pretrained:gomoku")
    expect(page.locator("#found")).to_have_text(
        "It found 572 patterns in 4 shapes, all of the game's. Whoever fills one wins."
    )
    expect(page.locator("#shapes span")).to_have_text(["× 165", "× 165", "× 121", "× 121"])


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
    expect(page.locator("#audit")).to_contain_text("You can beat it as X, in ")
    details = page.locator("#audit-summary")
    expect(details).to_contain_text("after b4 c3 d3 d4.\nWhen it plays O: this seat")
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


def test_a_line_outlasts_a_reload_and_agrees_with_hint_and_analysis(visit):
    # After b2 a1, c3 a3 and then b1 would lose to a2, which the line has o miss.
    page = visit("o=random&moves=4-0-8-6&line=4-0-8-6-1-2-7&line-from=0&analysis=on")
    page.reload()
    expect(page.locator("#guide")).to_have_text("Play b1 next, to win in 2 more moves of yours.")
    press(page, "Hint")
    expect(page.locator("#note")).to_have_text("Hint: b1 follows the line that was found.")
    page.route("**/move", lambda route: None)
    play(page, "b1")
    expect(page.locator("#verdict")).to_contain_text("b1 is a trap: it turned a tie into a loss.")
    expect(page.locator("#moves em").last).to_have_text("!?")


def test_a_card_follows_a_best_checkpoint_that_training_replaces(visit, runs):
    checkpoints = shutil.copytree(runs / "<b>novice", runs / "going") / "checkpoints"
    shutil.copy(checkpoints / "step-000000000000.safetensors", checkpoints / "best.safetensors")
    page = visit()
    page.clock.install()
    page.reload()
    page.get_by_label("Run").select_option("run:going/best")
    expect(page.locator("#strength")).to_contain_text("Training0 games")
    shutil.copy(checkpoints / "last.safetensors", checkpoints / "best.safetensors")
    page.clock.run_for(5000)
    expect(page.locator("#strength")).to_contain_text(re.compile("Training[1-9]"))
    shutil.rmtree(runs / "going")
