import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

from samplesift import load_model
from samplesift.cli import main
from samplesift.data.dataset import Dataset
from samplesift.experiment.engine.job import Checkpoints
from samplesift.experiment.stages.sbal import fitting
from samplesift.experiment.stages.sbal.plots import _cliques
from samplesift.imbalance import TABLE_KINDS, boosting
from samplesift.recipes.kinds import make_learner
from tests.imbalance.synthetic import blobs

QUICK = "methods: [easy-ensemble, sbal]\ncv: {folds: 3}\n"


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        patients(rng).to_csv(f"{name}.csv", index=False)


def patients(rng, **shape):
    """A synthetic table with gaps and text."""
    x, y = blobs(rng, **shape)
    table = pd.DataFrame(x.round(3)).add_prefix("x")
    table.loc[rng.random(len(y)) < 0.1, "x3"] = np.nan
    return table.assign(ward=rng.choice(list("pqrst"), len(y)), state=np.where(y, "ill", "well"))


def sbal(config, *options, code=0):
    Path("c.yaml").write_text(f"out: out\n{config}", encoding="utf-8")
    result = CliRunner().invoke(main, ["sbal", "c.yaml", *options], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def summary():
    return json.loads(Path("out/sbal/summary.json").read_text(encoding="utf-8"))


def table(name):
    return pd.read_csv(f"out/sbal/{name}.csv")


def contents():
    files = Path("out/sbal").iterdir()
    return {path.name: path.read_bytes() for path in files if path.name != "manifest.json"}


def test_the_files_agree_with_each_other_and_with_the_table():
    printed = sbal(
        "datasets: [{path: a.csv, published: {auc: {sbal: 0.123}}}, b.csv]\n"
        "methods: [sbal, split-boost, random-subset]\ncv: {folds: 3, repeats: 2}"
    ).stdout
    rows = table("01-a-out-of-fold")
    assert_array_equal(rows.label, pd.read_csv("a.csv").state[rows.line - 2])
    aucs = [roc_auc_score(own.positive, own.sbal) for _, own in rows.groupby(["repeat", "fold"])]
    own = "dataset == 'a' and method == 'sbal'"
    assert table("folds").query(own).auc.tolist() == pytest.approx(aucs)
    assert table("summary").query(own).auc.item() == pytest.approx(np.mean(aucs))
    figures = summary()["results"]["a"]
    assert figures["sbal"]["auc"] == pytest.approx(np.mean(aucs))
    assert 0.4 <= figures["sbal"]["kept_share"] == figures["random-subset"]["kept_share"] < 1
    assert table("ranks")["rank"].sum() == 6
    assert len(table("comparisons")) == 2 * 4 * 2
    assert {"summary.md", "summary.tex", "02-b-curves.png", "critical-difference.png"} < {
        *contents()
    }
    assert all(
        words in printed for words in ("(0.123)", "'ill' (45 rows)", "Friedman", "SBAL kept")
    )


def test_random_labels_give_chance_auc_for_every_method(rng):
    patients(rng, rows=900, positives=225, features=12, shift=0).to_csv("a.csv", index=False)
    assert "not clearly above 0.5" in sbal("datasets: a.csv\ncv: {folds: 3}").stdout
    assert table("summary").method.tolist() == list(TABLE_KINDS)
    assert table("summary").auc.between(0.42, 0.58).all()


def test_nothing_about_the_other_test_rows_reaches_a_rows_score(rng):
    (x, y), train = blobs(rng), np.arange(300) < 200
    x[:, 2], x[200, 3] = rng.integers(40, size=300), np.nan
    altered = x.copy()
    altered[201:] = [1e6, 0, 50, -1e6]
    learners = {kind: make_learner({"kind": kind, "cut": "f_measure"}) for kind in TABLE_KINDS}
    results = []
    for cells, labels in [(x, y), (altered, np.where(train, y, ~y))]:
        kinds = ("number", "number", "category", "number")
        data = Dataset.of(cells, labels.astype(int), column_kinds=kinds)
        # Through pickle, as on the way to a cluster's worker.
        task = pickle.loads(pickle.dumps((learners, data, (train, ~train), 0)))
        results.append(fitting.try_methods(*task).values())
    for first, second in zip(*results, strict=True):
        assert_array_equal(first["log_odds"][0], second["log_odds"][0])
        assert_array_equal(first["emphasis"], second["emphasis"])


def test_any_number_of_jobs_gives_the_same_bytes():
    config = "datasets: a.csv\nscore: b.csv\ncv: {folds: 3}"
    sbal(config, "--jobs", "1")
    alone = contents()
    sbal(config, "--jobs", "2", "--force")
    assert contents() == alone


def test_copies_stay_together_by_default_and_with_groups(rng):
    visits = patients(rng, rows=200, positives=60, shift=0)
    visits.loc[visits.index.repeat(4)].assign(site=np.arange(800) // 3).to_csv("a.csv", index=False)
    sbal(QUICK + "datasets: {path: a.csv, ignore: site, group_copies: false}")
    assert summary()["datasets"]["a"]["copied_rows"] > 700
    assert summary()["results"]["a"]["easy-ensemble"]["auc"] > 0.85
    for setting in ("ignore", "group"):
        sbal(QUICK + f"datasets: {{path: a.csv, {setting}: site}}")
        assert summary()["datasets"]["a"]["copied_rows"] == 0
        assert summary()["results"]["a"]["easy-ensemble"]["auc"] < 0.62
        assert any("Copies stay on one side" in notice for notice in summary()["notices"])


def test_the_stored_winner_is_calibrated_cuts_by_cost_and_agrees_with_the_scored_rows(rng):
    patients(rng, rows=1500, positives=150).to_csv("a.csv", index=False)
    new = patients(rng, rows=1500, positives=150).drop(columns="state")
    new.to_csv("new.csv", index=False)
    sbal(QUICK + "datasets: {path: a.csv, score: new.csv, costs: {missed: 4}}")
    decided, scored = load_model("out/sbal/model.npz").decide(new), table("01-a-scored")
    assert_array_equal(decided.label, scored.predicted)
    assert_array_equal(decided.label == "ill", decided.positive_probability > 0.2)
    assert decided.positive_probability.mean() == pytest.approx(0.1, abs=0.02)
    figures, rows = summary()["results"]["a"]["sbal"], table("01-a-out-of-fold")
    assert figures["true_positives"] == (rows.positive & (rows.sbal >= 0.5)).sum()
    assert set(list(summary()["datasets"]["a"]["importance"])[:2]) == {"x0", "x1"}


def test_time_shows_what_random_folds_hide(rng):
    claims = patients(rng, rows=1200, positives=300, shift=2)
    claims.loc[900:, ["x0", "x1"]] = rng.normal(size=(300, 2))
    claims.insert(0, "filed", pd.date_range("2020-01-01", periods=1200))
    claims.sample(frac=1, random_state=0).to_csv("a.csv", index=False)
    assert "latest quarter by 'filed'" in sbal(QUICK + "datasets: a.csv").stdout
    assert summary()["datasets"]["a"]["forward"]["auc"] < 0.62
    assert summary()["results"]["a"]["sbal"]["auc"] > 0.8
    sbal(QUICK + "datasets: {path: a.csv, time: filed}")
    first, *_, last = summary()["datasets"]["a"]["periods"]
    assert first > 0.9 > 0.62 > last
    rows = table("01-a-out-of-fold")
    filed = pd.read_csv("a.csv").filed.to_numpy()[rows.line - 2]
    assert len(rows) == 600
    assert rows.fold[np.argsort(filed)].is_monotonic_increasing


def test_several_classes_get_macro_measures_and_each_ones_recall(rng):
    rows = patients(rng)
    rows.loc[rows.x2 > 1, "state"], rows.loc[0, "state"] = "away", "lone"
    rows.to_csv("a.csv", index=False)
    assert "recall of away" in sbal("datasets: a.csv\nmethods: blend\ncv: {folds: 3}").stdout
    recalls, calls = summary()["results"]["a"]["blend"]["recalls"], table("01-a-out-of-fold")
    assert recalls == pytest.approx(
        (calls.blend == calls.label).groupby(calls.label).mean().to_dict()
    )
    assert recalls["away"] > 0.9
    assert "away" in load_model("out/sbal/model.npz").predict(rows.drop(columns="state"))


def test_the_users_estimator_and_a_methods_variant_share_the_folds():
    result = sbal(
        "datasets: a.csv\ncv: {folds: 3}\nmethods:\n"
        "- {estimator: sklearn.linear_model.LogisticRegression, params: {C: 0.5}, name: mine}\n"
        "- {kind: adaboost, rounds: 1, depth: 1, name: stump}"
    )
    assert summary()["datasets"]["a"]["best"] == "mine"
    assert summary()["results"]["a"]["stump"]["trees"] == 1
    assert "mine cannot be stored" in result.stdout
    assert "model.npz holds stump" in result.stdout


def test_the_verdict_names_a_leak_and_many_categories_keep_their_signal(rng):
    shop = rng.integers(200, size=3000)
    rows = pd.DataFrame({"shop": [f"s{n}" for n in shop], "x": rng.random(3000)})
    rows.assign(label=shop % 5 == 0).to_csv("a.csv", index=False)
    assert "Column 'shop'" in sbal(QUICK + "datasets: a.csv").stdout
    assert summary()["results"]["a"]["easy-ensemble"]["auc"] > 0.98


def test_the_best_method_scores_new_rows(rng):
    new = patients(rng)
    new.drop(columns="state").to_csv("new.csv", index=False)
    sbal(QUICK + "datasets: a.csv\nscore: new.csv\nmetric: g_mean")
    scored, results = table("01-a-scored"), summary()["results"]["a"]
    assert summary()["datasets"]["a"]["best"] == max(results, key=lambda m: results[m]["g_mean"])
    assert roc_auc_score(new.state == "ill", scored.score) > 0.85
    assert_array_equal(scored.predicted, np.where(scored.score >= 0.5, "ill", "well"))


def test_a_failing_method_or_table_costs_the_others_nothing(monkeypatch):
    monkeypatch.setattr(boosting, "easy_ensemble", lambda *_: 1 / 0)
    result = sbal(QUICK + "datasets: [a.csv, {path: b.csv, label: stat}]", code=2)
    assert "easy-ensemble failed on a" in result.stderr
    assert "b.csv" in result.stderr
    assert table("summary")[["dataset", "method"]].to_numpy().tolist() == [["a", "sbal"]]


def test_an_interrupted_run_carries_on_and_ends_with_the_same_bytes(monkeypatch):
    config, save, saved = QUICK + "datasets: a.csv", Checkpoints.save, []
    sbal(config)
    whole = contents()

    def save_but_stop_once(self, name, arrays):
        save(self, name, arrays)
        saved.append(name)
        if len(saved) == 3:
            raise SystemExit(9)

    monkeypatch.setattr(Checkpoints, "save", save_but_stop_once)
    sbal(config, "--out", "again", "--jobs", "1", code=9)
    sbal(config, "--out", "again")
    assert len(saved) == len(set(saved)) == 6
    assert all(Path("again/sbal", name).read_bytes() == data for name, data in whole.items())


def test_a_class_too_small_for_the_folds_is_refused_and_earlier_results_stay():
    sbal(QUICK + "datasets: a.csv")
    before = contents()
    result = sbal("datasets: a.csv\ncv: {folds: 50}", code=2)
    assert "class 'ill' has 45 rows, too few for 50 folds" in result.stderr
    assert contents() == before


def test_smotes_k_is_lowered_with_a_notice(rng):
    patients(rng, positives=6).to_csv("a.csv", index=False)
    result = sbal("datasets: a.csv\nmethods: smoteboost\ncv: {folds: 3}")
    assert "lowered from 5 to 3" in result.stdout


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("datasets: a.csv\nmethods: [sbl]", "Did you mean 'sbal'"),
        ("datasets: [a.csv, a.csv]", "Give each a `name`"),
        ("datasets: [a.csv, b.csv]\nscore: a.csv", "exactly one data set"),
        ("datasets: a.csv\nsbal: {parts: 3, committee: 3}", "Lower `committee`"),
        ("datasets: {path: a.csv, group: ward}", "5 groups, too few for 10 folds"),
        ("datasets: {path: a.csv, time: rows}\ncv: {repeats: 2}", "Drop `cv.repeats`"),
        ("datasets: a.csv\nmethods: [sbal, {kind: sbal, depth: 2}]", "Give each method a `name`"),
        ("datasets: a.csv\nmethods: [{kind: logistic, depth: 2}]", "unknown key 'depth'"),
    ],
)
def test_a_bad_setting_is_explained(config, words):
    assert words in sbal(config, code=2).stderr


@pytest.mark.filterwarnings("error:Glyph")
def test_any_name_is_safe_in_plots_and_file_names():
    sbal(QUICK + "datasets: {path: a.csv, name: '=../病人 $x$'}")
    assert "01-x-curves.png" in contents()
    assert table("summary").dataset[0] == "'=../病人 $x$"


def test_bars_join_only_the_longest_runs_of_close_ranks():
    assert _cliques([1, 1.5, 2, 2.9, 6], critical=1) == [(1, 2), (2, 2.9)]
