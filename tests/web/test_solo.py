"""One learner at the page, from the printed link to the record."""

import re
import signal

from browser import (
    QUICK_CAUSE,
    QUICK_DRILL,
    QUICK_FIX,
    Visitors,
    agree,
    button,
    evidence,
    lines,
    region,
    rows,
    search_box,
    tab,
    wait_for_the_job,
)
from harness import ROOT
from playwright.sync_api import Page, expect

REFUSAL = "exceeded error retry count"


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)


def choose_with_arrows(page: Page, name: str) -> None:
    """Picks a radio button of the response, from the keyboard."""
    labels = page.locator("#respond label:has([type=radio])").all_inner_texts()
    press(page, "d", "Space", *["ArrowDown"] * labels.index(name))
    expect(page.get_by_role("radio", name=name)).to_be_checked()


def test_a_drill_by_keyboard_survives_a_reload_and_reaches_the_record(visitors: Visitors) -> None:
    page = visitors.alone(**QUICK_DRILL)
    # Until the learner asks, nothing on the screen tells one rank from another.
    expect(page.get_by_role("heading", name="The job failed")).to_be_visible()
    expect(button(page, re.compile(r"^rank \d, not checked$"))).to_have_count(4)
    expect(lines(page)).to_have_count(0)
    wait_for_the_job(page)
    press(page, "r")
    expect(button(page, re.compile("^rank 2, failed"))).to_be_visible()

    press(page, "e", "/")
    page.keyboard.type(REFUSAL)
    press(page, "Enter", "Enter")
    expect(evidence(page)).to_contain_text("NCCL WARN")
    choose_with_arrows(page, QUICK_CAUSE)
    press(page, "Tab")
    page.keyboard.type("node1")

    page.reload()
    expect(search_box(page)).to_have_value(REFUSAL)
    expect(page.get_by_label("Level")).to_have_value("1")
    expect(page.get_by_role("radio", name=QUICK_CAUSE)).to_be_checked()
    expect(page.get_by_label("Culprit")).to_have_value("node1")
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_contain_text(
        REFUSAL
    )

    press(page, "h")
    expect(page.get_by_role("dialog")).to_contain_text("costs you 10 points")
    press(page, "Enter")
    expect(region(page, "Hints").get_by_role("listitem")).to_have_count(1)

    press(page, "d", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text(QUICK_CAUSE)
    press(page, "Enter")
    expect(page.get_by_role("radio", name=QUICK_FIX)).to_be_visible()
    choose_with_arrows(page, QUICK_FIX)
    press(page, "Enter")
    expect(page.get_by_role("list", name="Fixes tried")).to_contain_text("worked")
    expect(rows(page, "Before and after").filter(has_text="steps done")).to_contain_text("24")

    # The mended run has steps, so its other panels have something to show.
    press(page, "2")
    expect(page.get_by_role("img", name=re.compile("by step. At the last: rank"))).to_have_count(4)
    page.get_by_label("Measure of chart 4").select_option("device_ms")
    expect(page.locator("figcaption").last).to_contain_text("modelled")
    tab(page, "Charts").press("ArrowRight")
    expect(rows(page, "Collectives")).to_have_count(4)
    press(page, "4")
    expect(rows(page, "GPU memory")).to_have_count(4)

    button(page, "Show the debrief").press("Enter")
    expect(page.get_by_role("heading", name=QUICK_CAUSE)).to_be_visible()
    expect(region(page, "Score")).to_contain_text("90 / 100")
    expect(page.get_by_role("list", name="Yours")).to_contain_text(f"search {REFUSAL}")

    timeline = page.get_by_role("list", name="From cause to symptoms")
    button(timeline, re.compile("NCCL_COMM_ID set")).first.press("Enter")
    expect(page.get_by_role("listbox", name="Log lines")).to_be_focused()
    expect(page.locator(".line.cursor")).to_contain_text("NCCL_COMM_ID set")
    expect(page.locator(".line.cursor")).to_be_in_viewport()

    button(page, "See your progress").press("Enter")
    expect(rows(page, "Recent attempts")).to_have_text([re.compile(f"{QUICK_CAUSE}right.*90$")])


def test_the_evidence_of_a_hang_can_be_narrowed_cited_and_probed(visitors: Visitors) -> None:
    page = visitors.alone(drills=["collective-order-mismatch"], seed=4)
    wait_for_the_job(page)

    tab(page, "Collectives").click()
    odd_call = button(page, re.compile("differs$"))
    odd_call.click()
    expect(odd_call).to_have_attribute("aria-pressed", "true")
    expect(evidence(page)).to_contain_text(re.compile(r"rank 2 collective \d+: broadcast"))
    tab(page, "Logs").click()

    button(page, re.compile("^rank 3,")).click()
    expect(lines(page).filter(has_not_text="rank 3")).to_have_count(0)
    button(page, re.compile("^rank 0,")).click()
    button(page, "Side by side").click()
    for place in ("rank 3", "rank 0"):
        expect(page.get_by_role("listbox", name=f"Log of {place}")).to_contain_text("NCCL")

    button(page, "Clear the filters").click()
    button(page, "node1").click()
    tab(page, "Commands").click()
    tab(page, "env").click()
    lines(page).filter(has_text="MASTER_PORT=").click()
    expect(evidence(page)).to_contain_text(re.compile("node1 env.*MASTER_PORT="))

    page.get_by_role("combobox", name="On", exact=True).select_option("node1")
    button(page, "Run now").click()
    expect(region(page, "Live output")).to_contain_text("MASTER_ADDR=")
    tab(page, "dmesg").click()
    expect(page.get_by_role("tabpanel", name="Output")).to_contain_text("staged")


def test_a_hard_exam_takes_words_and_holds_its_answers_to_the_end(visitors: Visitors) -> None:
    twice = QUICK_DRILL["drills"] * 2
    page = visitors.alone(drills=twice, seed=QUICK_DRILL["seed"], exam=True, level="hard")
    wait_for_the_job(page)
    expect(page.get_by_role("timer", name="Time left")).to_be_visible()
    expect(region(page, "Hints")).to_have_count(0)

    search_box(page).fill("NCCL INFO")
    expect(page.get_by_text("No line matches.")).to_be_visible()
    button(page, "Rerun with NCCL_DEBUG=INFO").click()
    expect(page.get_by_role("table", name="Before and after")).to_be_visible()
    tab(page, "Logs").click()
    expect(lines(page).first).to_contain_text("NCCL INFO")
    page.get_by_label("Run to show").select_option(label="First run")
    expect(lines(page)).to_have_count(0)

    words = page.get_by_label("Root cause, in your words")
    words.fill("gremlins")
    words.press("Enter")
    expect(region(page, "Diagnose")).to_contain_text("fit no cause")
    page.get_by_label("Culprit").select_option("node1")
    candidates = page.get_by_role("group", name="Which do you mean?").get_by_role("radio")
    words.fill("the disk filled up")
    button(page, "Commit the diagnosis").click()
    expect(candidates.first).to_be_focused()
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Escape", "Control+a")
    page.keyboard.type("wrong master port\n")
    expect(page.get_by_role("radio", name=f"a {QUICK_CAUSE}")).to_be_focused()
    press(page, "b")
    expect(candidates.nth(1)).to_be_checked()
    press(page, "a", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text(QUICK_CAUSE)
    press(page, "Enter")
    page.get_by_role("radio", name=QUICK_FIX).check()
    button(page, "Choose this fix").click()
    expect(region(page, "Fix")).to_contain_text("scored at the end")
    expect(tab(page, "Debrief")).to_have_count(0)

    button(page, "Next drill").click()
    agree(page, "Next drill")
    wait_for_the_job(page)
    expect(words).to_have_value("")
    words.fill("gpu-oom")
    words.press("Enter")
    expect(region(page, "Diagnose")).to_contain_text("Taken as: The micro batch")
    button(page, "Hand in the exam").click()
    agree(page, "Hand in the exam")

    expect(rows(page, "Scoreboard")).to_contain_text("80 / 200")
    for title, score in (("Drill 1", "80 / 100"), ("Drill 2", "0 / 100")):
        tab(page, title).click()
        expect(region(page, "Score").locator(".total")).to_have_text(score)


def test_home_starts_a_track_and_the_next_drill(visitors: Visitors) -> None:
    page = visitors.arrive(visitors.server.link)
    button(page, "Start the track Networking").click()
    expect(page.get_by_role("banner")).to_contain_text("Drill 1 of 10")
    button(page, "Give up and reveal").click()
    agree(page, "Reveal")
    button(page, "Next drill").click()
    expect(page.get_by_role("banner")).to_contain_text("Drill 2 of 10")

    page.goto(visitors.server.url)
    button(page, "Start a drill").click()
    button(page, "Give up and reveal").click()
    agree(page, "Reveal")
    first = page.url
    button(page, "Another drill").click()
    expect(page).not_to_have_url(first)
    expect(button(page, "Give up and reveal")).to_be_visible()


def test_a_job_that_goes_otherwise_is_tried_again_and_never_graded(visitors, tmp_path) -> None:
    sample = (ROOT / "tests" / "data" / "format-1.toml").read_text()
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "s.toml").write_text(sample.replace("cannot open", "never printed"))
    server = visitors.server
    server.kill(signal.SIGTERM)
    server.start("--scenarios", tmp_path / "own", "--gpus-per-node", "1")

    page = visitors.alone(drills=["sample-drill"])
    expect(page.get_by_text("nothing fair to grade").first).to_be_visible()
    assert server.log.read_text().count("did not go as planned") == 3
    button(page, "Run it again").click()
    expect(button(page, "Run it again")).to_have_count(0)
    button(page, "Give up and reveal").click()
    agree(page, "Reveal")
    button(page, "See your progress").click()
    assert server.instructor.get("/api/progress")["attempts"] == 0
