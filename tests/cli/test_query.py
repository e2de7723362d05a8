"""The loop of `samplesift query`, as someone who labels goes through it."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.made import blobs, customers, glyphs, scan


def record(source):
    return int(source.rpartition("#")[2])


def table():
    rows = customers()
    rows.assign(churn=None).to_csv("my rows.csv", index=False)
    return ["my rows.csv"], lambda source: rows.churn[record(source)]


def bare_vectors():
    vectors, labels = blobs(features=40)
    np.savez("vectors.npz", X=vectors)
    return ["vectors.npz"], lambda source: f"={labels[record(source)]}x"


def second_source():
    vectors, labels = blobs(features=40)
    np.savez("few.npz", X=vectors[:2], y=labels[:2])
    np.save("more.npy", vectors[2:])
    return ["few.npz", "--set", "unlabelled=more.npy"], lambda source: labels[2 + record(source)]


def flat_folder():
    Path("scans").mkdir()
    for writer, own in enumerate(glyphs(14, 4)):
        for code, glyph in enumerate(own):
            Image.fromarray(np.asarray(scan(glyph))).save(f"scans/{writer}-{code}.png")
    return ["scans"], lambda source: "abcd"[int(source[-5])]


def answer(project, label_of, path):
    questions = pd.read_csv(project.out / "query/next.csv", dtype=str)
    questions.assign(label=questions.source.map(label_of)).to_csv(path, index=False)
    return questions


@pytest.mark.parametrize("make", [table, bare_vectors, second_source, flat_folder])
def test_following_the_printed_advice_goes_round_the_loop(project, make):
    arguments, label_of = make()
    command, advice, asked = (
        ["query", *arguments, "--out", "out", "--set", "query.count=15"],
        [],
        [],
    )
    for number in (1, 2, 3):
        said = " ".join(project.call(*command, *advice).stdout.split())
        assert f"labels-{number}.csv" in said
        assert "not a fair test set" in said
        argument = project.summary("query")["argument"]
        assert argument in said
        advice = ["--set", *shlex.split(argument)]
        questions = answer(project, label_of, f"labels-{number}.csv")
        asked += questions.source.tolist()
    assert list(questions)[:2] == ["source", "suggested"]
    assert len(set(asked)) == 45
    assert questions.suggested.notna().all()
    assert project.summary("query")["outlook"]["score"] > 0.3
    assert asked[-1] in (project.out / "query/review.html").read_text(encoding="utf-8")
    project.call("train", *arguments, "--out", "out", *advice)


def test_a_question_that_was_left_open_is_not_asked_again(project):
    arguments, _ = table()
    project.call("query", *arguments, "--out", "out")
    first = answer(project, lambda _: "", "open.csv")
    project.call("query", *arguments, "--out", "out", "--set", "fixes=open.csv")
    assert not {row["source"] for row in project.table("query/next.csv")} & set(first.source)


def test_labels_typed_into_the_result_itself_survive_a_rerun(project):
    arguments, label_of = table()
    project.call("query", *arguments, "--out", "out")
    answer(project, label_of, project.out / "query/next.csv")
    typed = (project.out / "query/next.csv").read_bytes()
    said = project.call("query", *arguments, "--out", "out").stderr
    (kept,) = (path for path in project.out.rglob("*.csv") if path.read_bytes() == typed)
    assert kept.name in said
    project.call("query", *arguments, "--out", "out", "--set", f"fixes={kept}")
    assert project.summary("query")["labelled"] == 100


def test_labelled_data_is_replayed(project):
    project.use_blobs(query={"rounds": 3, "repeats": 2, "count": 10, "methods": "sift"}).run()
    replay = project.summary("query")["replay"]
    runs = pd.read_csv(project.out / "query/replay.csv")
    assert (replay["on"], replay["labels"], len(runs)) == ("test", [10, 20, 30], 12)
    for name, method in replay["methods"].items():
        means = runs[runs.method == name].groupby("labels").score.mean()
        assert method["scores"] == pytest.approx(means.tolist())
    assert (project.out / "query/replay.png").exists()
    assert not project.table("query/next.csv")


def test_a_replay_of_a_rare_class_is_scored_by_average_precision(project):
    customers().to_csv("rows.csv", index=False)
    said = project.call("query", "rows.csv", "--set", "query={rounds: 2, repeats: 1}").stdout
    assert "average precision for 'yes' on 150 held-out samples" in said


def test_a_replay_without_labels_is_refused(project):
    said = project.call("query", *table()[0], "--set", "query.replay=true", code=2).stderr
    assert "A replay needs labelled samples" in said


def test_minus_one_is_not_replayed_as_a_class(project):
    vectors, labels = blobs(features=40)
    np.savez("marked.npz", X=vectors, y=np.where(np.arange(300) < 10, labels, -1))
    assert "`missing: -1`" in project.call("query", "marked.npz", code=2).stderr
    project.call("query", "marked.npz", "--set", "missing=-1", "--out", "out")
    assert project.summary("query")["labelled"] == 10


def test_a_test_set_scores_each_round_and_counts_unseen_classes_as_errors(project):
    arguments, label_of = bare_vectors()
    vectors, labels = blobs(features=40, seed=1)
    np.savez("test.npz", X=vectors, y=[f"={label}x" for label in labels])
    command = ["query", *arguments, "--set", "test=test.npz", "--out", "out"]
    project.call(*command)
    answer(project, lambda s: label_of(s) if label_of(s) < "=3x" else "", "labels.csv")
    project.call(*command, "--set", "fixes=labels.csv")
    outlook = project.summary("query")["outlook"]
    assert (outlook["on"], outlook["score"]) == ("test", pytest.approx(0.6, abs=0.01))


def test_run_asks_for_labels_before_there_is_anything_to_train_on(project):
    project.configure(data=bare_vectors()[0][0], query={"count": 1000}).run()
    assert len(project.table("query/next.csv")) == 300
