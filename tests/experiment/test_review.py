"""The review page in a real browser, and the stage's files around it."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

from samplesift.experiment.inputs.originals import Original
from samplesift.experiment.report.output import restore_cell
from samplesift.experiment.report.review.page import Question, Review, render
from samplesift.experiment.stages.audit import stage
from tests.made import blobs

QUIET = [
    f"--{flag}"
    for flag in (
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
    )
]
HOSTILE = [
    "</script><script>window.pwned=1</script>",
    "<img src=x onerror='window.pwned=1'>",
    '=HYPERLINK("x"), and\na line',
    "__proto__",
    "<!-- {{ 7 * 7 }} 永",
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (program := next(found, None)):
        pytest.skip("no Chromium is on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """A tab, which must end without an error and without having asked for anything but files."""
    with browser.new_context() as context:
        tab, faults = context.new_page(), []
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
        yield tab
    assert not faults


def show(page, folder, questions, classes, original=None):
    samples = {one.source: original or Original(text=one.source) for one in questions}
    review = Review(classes[0], questions, classes, {classes[0]: [questions[0].source]}, classes)
    text = render(review, samples, dict.fromkeys(samples, "x1"))
    (folder / "review.html").write_text(text, encoding="utf-8")
    page.goto((folder / "review.html").as_uri())


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.suggested_filename == "fixes.csv"
    return Path(download.value.path()).read_text(encoding="utf-8")


def decisions(page):
    rows = csv.DictReader(saved(page).splitlines(keepends=True))
    return [tuple(restore_cell(row[key]) for key in ("source", "action", "label")) for row in rows]


def test_keys_and_buttons_decide_and_decisions_survive_a_reload(page, tmp_path):
    show(page, tmp_path, [Question("label", f"s{n}", "a", "b", 0.9) for n in range(6)], ["a", "b"])
    press(page, "k", "r", "d", "d", "ArrowUp", "u", "l")
    page.keyboard.type("dark \n")
    page.locator("article").last.get_by_role("button", name="Drop").click()
    page.reload()
    assert page.text_content("#progress") == "5 of 6 decided"
    assert decisions(page) == [
        ("s0", "keep", "a"),
        ("s1", "relabel", "b"),
        ("s2", "drop", "a"),
        ("s3", "relabel", "dark"),
        ("s5", "drop", "a"),
    ]
    press(page, "n")
    assert page.text_content(".current .source") == "s4"


def test_decisions_do_not_pass_to_other_questions(page, tmp_path):
    show(page, tmp_path, [Question("label", "first", "a", "b")], ["a", "b"])
    press(page, "d")
    show(page, tmp_path, [Question("label", "second", "a", "b")], ["a", "b"])
    assert page.text_content("#progress") == "0 of 1 decided"


@pytest.mark.parametrize(
    "original", [None, Original(cells=dict(zip(HOSTILE, HOSTILE, strict=True)))]
)
def test_users_text_stays_text(page, tmp_path, original):
    show(
        page, tmp_path, [Question("label", text, "a", text) for text in HOSTILE], HOSTILE, original
    )
    assert page.locator(".source").all_text_contents() == HOSTILE
    press(page, *"r" * len(HOSTILE))
    assert page.evaluate("window.pwned") is None
    assert page.locator("img").count() == 0
    assert "\"'=HYPERLINK" in saved(page)
    assert decisions(page) == [(text, "relabel", text) for text in HOSTILE]


def test_unlabelled_samples_get_a_chosen_or_a_new_class(page, tmp_path):
    show(page, tmp_path, [Question("unlabelled", f"s{n}", "", "b") for n in range(4)], ["a", "b"])
    press(page, "r", "1", "l")
    page.keyboard.type("new\n")
    press(page, "3")
    assert [label for _, _, label in decisions(page)] == ["b", "a", "new", "new"]


def test_of_5000_findings_only_a_page_is_drawn(page, tmp_path):
    questions = [Question("outlier", f"s{n}", "a", "b", 4.0) for n in range(5000)]
    show(page, tmp_path, questions, ["a", "b"], Original(np.eye(8, dtype="u1") * 255))
    press(page, "k", "ArrowRight")
    assert page.locator("article").count() == 20
    assert page.text_content(".current .source") == "s20"
    assert page.evaluate("document.images[0].decode().then(() => document.images[0].naturalWidth)")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Drop the 4,999").click()
    assert [action for _, action, _ in decisions(page)] == ["keep"] + ["drop"] * 4999


def faulty_embeddings(project):
    vectors, labels = blobs(features=120, noise=0.5)
    labels[[0, 1]], vectors[2], vectors[20] = (3, 4), vectors[2] + 9 * vectors[3][::-1], vectors[10]
    np.savez("x.npz", X=vectors, y=labels, text=[f"question {n}" for n in range(300)])
    project.configure(data={"train": "x.npz"}).run("audit")


def test_each_kind_of_finding_has_its_list(project):
    faulty_embeddings(project)
    suspects = {row["source"]: row["suggested"] for row in project.table("audit/suspects.csv")}
    assert suspects.items() >= {"x.npz#0": "0", "x.npz#1": "1"}.items()
    assert [row["source"] for row in project.table("audit/outliers.csv")] == ["x.npz#2"]
    (copy,) = project.table("audit/copies.csv")
    assert (copy["source"], copy["copy_of"], copy["score"]) == ("x.npz#20", "x.npz#10", "1")


def test_the_saved_file_mends_the_data(page, project):
    faulty_embeddings(project)
    page.goto((project.out / "audit" / "review.html").as_uri())
    for name in ("question 0", "question 1"):
        card = page.locator("article", has=page.locator(".own").get_by_text(name, exact=True))
        card.get_by_role("button", name="Relabel").click()
    for name, key in (("Outliers", "d"), ("Copies", "k")):
        page.get_by_role("button", name=name).click()
        press(page, key)
    Path("fixes.csv").write_text(saved(page), encoding="utf-8")
    project.run("audit", "--set", "data.train.fixes=fixes.csv")
    summary = project.summary("audit")
    assert (summary["samples"], summary["suspects"], summary["to_review"]) == (299, 0, 0)
    page.reload()
    assert page.text_content("#advice") == "There is nothing to review."


def test_the_test_sets_copies_are_listed(project):
    vectors, labels = blobs(features=120)
    np.savez("train.npz", X=vectors[:200], y=labels[:200])
    np.savez("test.npz", X=vectors[199:], y=labels[199:])
    project.configure(data={"train": "train.npz", "test": "test.npz"}).run("audit")
    (copy,) = project.table("audit/copies.csv")
    assert (copy["source"], copy["copy_of"]) == ("test.npz#0", "train.npz#199")


def test_a_summary_of_the_first_format_is_still_described():
    worst = [{"source": "x.npz#3", "label": "a", "suggested": "b", "score": 0.25}]
    old = {"synthetic": False, "samples": 50, "suspects": 7, "alone_in_class": 0, "worst": worst}
    assert stage.answers(old)["faults"].startswith("7 of 50 training samples")
    assert stage.describe(old)[0].rows == [["x.npz#3", "a", "b", "0.250"]]
    assert stage.headline(old) == {"suspects": 7}
