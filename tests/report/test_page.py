import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from exactvote import Votes, analyze
from exactvote.report.page import render_page

ADVERSARIAL_NAMES = ["<script>", "[red]", "$x^$", r"\input{x}", "=1+1", "投票者", "_hidden"]


class ParsedPage(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = set()
        self.texts = []
        self.urls = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.urls += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)

    def extract_plot_text(self, plot_index):
        svg = ElementTree.fromstring(base64.b64decode(self.urls[plot_index].split(",")[1]))
        return {element.text for element in svg.findall(".//{*}text")}


def simulate_labels(names, case_count=60):
    is_correct = np.random.default_rng(0).random((len(names), case_count)) < 0.6
    labels = dict(zip(names, is_correct.astype(int).tolist(), strict=True))
    return Votes.from_labels(labels, truth=[1] * case_count)


def test_render_page_escapes_names_in_html_and_plots():
    page = ParsedPage(
        render_page(analyze(simulate_labels(ADVERSARIAL_NAMES)), title="</title><script>")
    )
    assert "script" not in page.tags
    assert set(ADVERSARIAL_NAMES) <= set(page.texts)
    assert set(ADVERSARIAL_NAMES) <= page.extract_plot_text(0) & page.extract_plot_text(-1)


def test_analyze_command_writes_self_contained_page_headed_by_finding(cli, examples):
    result = cli("analyze", "points.csv", "--diameter", 40, "--html", "page.html", "--json")
    text = (examples / "page.html").read_text(encoding="utf-8")
    assert result.json["finding"] in ParsedPage(re.search("<h1>.*</h1>", text)[0]).texts
    assert all(url.startswith("data:") for url in ParsedPage(text).urls)
    assert re.findall(r'<b class="(\w+)"', text) == ["incorrect"] * 4 + ["correct"] * 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "votes",
    [Votes.from_labels([["a"]], truth=["a"]), simulate_labels([f"voter {i}" for i in range(109)])],
    ids=["1 voter", "109 voters"],
)
def test_render_page_lists_voters_at_extreme_sizes(votes):
    assert set(votes.voters) <= set(ParsedPage(render_page(analyze(votes))).texts)


def test_render_page_ignores_user_matplotlib_settings():
    analysis = analyze(simulate_labels("ab"))
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        page = render_page(analysis)
    assert page == render_page(analysis)
