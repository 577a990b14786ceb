"""Real Chromium for the page's tests, and the steps that several of them take."""

import re
from collections.abc import Iterator

import pytest
from harness import Server
from playwright.sync_api import Browser, ConsoleMessage, Locator, Page, expect, sync_playwright

# Only a failing test waits this long. A job on a busy machine may need much of it.
DEADLINE_MS = 90_000
LAPTOP = {"width": 1280, "height": 720}

# A drill that fails within seconds, with its answers.
QUICK_DRILL = {"drills": ["wrong-master-port"], "seed": 4}
QUICK_CAUSE = "A node has the wrong port for the master"
QUICK_FIX = "Export rank 0's MASTER_PORT on every node"


class Visitors:
    """People at the page, each with a browser's storage of their own.

    `faults` collects what no test should cause: a script's error, a breach of the content
    security policy, a native dialog, a failed request, or a request to anywhere but the server.
    """

    def __init__(self, chromium: Browser, server: Server) -> None:
        self.chromium = chromium
        self.server = server
        self.faults: list[str] = []
        self.expects_failed_requests = False

    def arrive(self, address: str) -> Page:
        context = self.chromium.new_context(viewport=LAPTOP, color_scheme="light")
        context.set_default_timeout(DEADLINE_MS)
        context.on("console", self._note_message)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("dialog", lambda dialog: self.faults.append(f"dialog: {dialog.message}"))
        context.on("request", lambda request: self._note_address(request.url))
        page = context.new_page()
        page.goto(address)
        return page

    def alone(self, **request: object) -> Page:
        """Starts practice through the API, and resumes it from the home view."""
        self.server.instructor.post("/api/solo", **request)
        page = self.arrive(self.server.link)
        button(page, re.compile("^Resume")).click()
        return page

    def join(self, code: str, name: str, team: str = "") -> Page:
        page = self.arrive(f"{self.server.url}/#join={code}")
        page.get_by_label("Your name").fill(name)
        page.get_by_label("Team name").fill(team)
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile("#seat="))
        return page

    def _note_message(self, message: ConsoleMessage) -> None:
        excused = self.expects_failed_requests and "Failed to load resource" in message.text
        if message.type in ("error", "warning") and not excused:
            self.faults.append(f"{message.text} ({message.location['url']})")

    def _note_address(self, address: str) -> None:
        if not address.removeprefix("blob:").startswith(f"{self.server.url}/"):
            self.faults.append(f"request to {address}")


@pytest.fixture(scope="session")
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=DEADLINE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture
def visitors(chromium: Browser, server: Server) -> Iterator[Visitors]:
    people = Visitors(chromium, server)
    yield people
    for context in chromium.contexts:
        context.close()
    assert people.faults == []


def button(within: Page | Locator, name: str | re.Pattern[str]) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


def tab(page: Page, name: str) -> Locator:
    return page.get_by_role("tab", name=name, exact=True)


def region(page: Page, name: str) -> Locator:
    return page.get_by_role("region", name=name, exact=True)


def rows(page: Page, table: str) -> Locator:
    return page.get_by_role("table", name=table, exact=True).locator("tbody tr")


def lines(page: Page) -> Locator:
    return page.get_by_role("listbox").get_by_role("option")


def search_box(page: Page) -> Locator:
    return page.get_by_role("searchbox", name="Search")


def evidence(page: Page) -> Locator:
    return page.get_by_role("group", name="Evidence")


def agree(page: Page, label: str) -> None:
    button(page.get_by_role("dialog"), label).click()


def wait_for_the_job(page: Page) -> None:
    """Until the first run has ended, and its merged lines have replaced the streamed ones."""
    expect(button(page, "Commit the diagnosis")).to_be_visible()
    if button(page, "Open the logs").is_visible():
        button(page, "Open the logs").click()
    expect(page.locator(".line .number").first).to_have_text(re.compile(r"\d+"))


def commit(page: Page, culprit: str) -> None:
    page.get_by_label("Culprit").select_option(culprit)
    button(page, "Commit the diagnosis").click()
    agree(page, "Commit")
    expect(region(page, "Diagnose")).to_contain_text("Committed by")
