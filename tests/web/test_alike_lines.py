"""A large job's alike lines are folded on the page."""

import re

from browser import Visitors, button, evidence, lines, tab, wait_for_the_job
from playwright.sync_api import expect


def test_the_odd_node_stands_out_and_can_be_cited(chromium, start_server):
    visitors = Visitors(chromium, start_server("--nodes", "6", "--gpus-per-node", "1"))
    page = visitors.alone(drills=["ib-degraded-link"], seed=1)
    wait_for_the_job(page)
    finished = lines(page).filter(has_text="finished all")
    expect(finished).to_contain_text(["ranks 0-5"])

    tab(page, "Commands").click()
    tab(page, "ibstat").click()
    rates = lines(page).filter(has_text="Rate:")
    expect(rates).to_have_count(2)
    rates.filter(has_text="Rate: 25").click()
    expect(evidence(page)).to_contain_text("Rate: 25")

    states = lines(page).filter(has_text="State: Active")
    expect(states).to_contain_text(["node[0-5]"])
    button(page, "Show each line").click()
    expect(states.first).to_contain_text(re.compile(r"node\d"))
    expect(lines(page).filter(has_text="node[")).to_have_count(0)
    page.context.close()
    assert visitors.faults == []
