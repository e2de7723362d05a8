"""`export` writes what a run used, in the input's own form, and harms nothing."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from samplesift.cli import main
from tests.made import glyphs, scan

ROWS = [
    (f"{row / 8 + row % 2:.3f}", "Köln" if row % 3 else "a, b", "ab"[row % 2]) for row in range(40)
]
TABLE = pd.DataFrame(ROWS, columns=["dose", "city", "kind"])
TEXTS = {
    "t.csv": TABLE.to_csv(index=False),
    "semicolons.csv": "\ufeff"
    + TABLE.to_csv(index=False, sep=";", lineterminator="\r\n").replace(".", ","),
    "t.data": TABLE.to_csv(index=False, header=False),
    "t.arff": "% note\n@relation r\n@attribute dose real\n@attribute city string\n"
    "@attribute kind {a,b}\n@data\n" + TABLE.to_csv(index=False, header=False),
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, code=0):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return run


@pytest.fixture
def cleaned(run, tmp_path):
    """Extract a path, and export it with one sample dropped and one relabelled."""

    def cleaned(path, label, dropped="#0", relabelled="#1"):
        fixes = f"source,action,label\n{path}{dropped},drop,\n{path}{relabelled},relabel,{label}\n"
        (tmp_path / "fixes.csv").write_text(fixes)
        run(f"extract {path} --set fixes=fixes.csv --out run")
        assert "1 of them with a new label" in run("export run out")
        return tmp_path / "out"

    return cleaned


@pytest.mark.parametrize("name", TEXTS)
def test_a_text_table_differs_only_in_the_fixed_rows(cleaned, tmp_path, name):
    (tmp_path / name).write_bytes(TEXTS[name].encode())
    lines = TEXTS[name].splitlines(keepends=True)
    lines[-40:-38] = [lines[-39].replace("b", "a")]
    assert (cleaned(name, "a") / name).read_bytes().decode() == "".join(lines)
    assert (tmp_path / name).read_bytes() == TEXTS[name].encode()


def test_libsvm_keeps_its_lines(cleaned, tmp_path):
    lines = [f"{'+-'[row % 2]}1 1:{row}.50 7:1" for row in range(40)]
    (tmp_path / "t.svm").write_text("\n".join(lines))
    assert (cleaned("t.svm", "1") / "t.svm").read_text().splitlines() == [
        "+1 1:1.50 7:1",
        *lines[2:],
    ]


@pytest.mark.parametrize(("suffix", "form"), [("xlsx", "excel"), ("parquet", "parquet")])
def test_a_typed_table_keeps_its_types(cleaned, tmp_path, suffix, form):
    table = TABLE.astype({"dose": float}).assign(kind=np.arange(40) % 2)
    getattr(table, f"to_{form}")(tmp_path / f"t.{suffix}", index=False)
    found = getattr(pd, f"read_{form}")(cleaned(f"t.{suffix}", "0") / f"t.{suffix}")
    table.loc[1, "kind"] = 0
    pd.testing.assert_frame_equal(found, table[1:].reset_index(drop=True))


def test_an_npz_keeps_its_other_arrays(cleaned, tmp_path, rng):
    x, y = rng.normal(size=(40, 3)).astype("f2"), np.arange(40, dtype="u1") % 2
    np.savez(tmp_path / "v.npz", embeddings=x, y=y, text=np.arange(40).astype(str), model="mini")
    found = np.load(cleaned("v.npz", "0") / "v.npz")
    y[1] = 0
    np.testing.assert_array_equal(found["embeddings"], x[1:], strict=True)
    np.testing.assert_array_equal(found["y"], y[1:], strict=True)
    assert (found["text"][0], found["model"]) == ("1", "mini")


def test_an_npz_keeps_its_own_split(cleaned, tmp_path, rng):
    x, y = rng.normal(size=(50, 3)), np.arange(50) % 2
    np.savez(tmp_path / "k.npz", x_train=x[:40], y_train=y[:40], x_test=x[40:], y_test=y[40:])
    found = np.load(cleaned("k.npz", "0") / "k.npz")
    assert np.array_equal(found["x_test"], x[40:]) and found["y_train"][:3].tolist() == [0, 0, 1]


@pytest.fixture
def scans(tmp_path):
    for number, glyph in enumerate(glyphs(3, 2).reshape(6, 64, -1)):
        (folder := tmp_path / "scans" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(scan(glyph)).save(folder / f"{number // 2}.png")
    return tmp_path / "scans"


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_a_relabelled_image_moves_to_its_class_without_replacing_another(cleaned, scans):
    out = cleaned("scans", "a", "/a/0.png", "/b/1.png")
    assert files_in(out) == ["a/1-2.png", "a/1.png", "a/2.png", "b/0.png", "b/2.png"]
    assert (out / "a/1-2.png").read_bytes() == (scans / "b/1.png").read_bytes()
    assert len(files_in(scans)) == 6


def test_a_label_cannot_lead_out_of_the_folder(cleaned, scans):
    out = cleaned("scans", "../up", "/a/0.png", "/b/1.png")
    assert "%2E.%2Fup/1.png" in files_in(out)
    assert "%2E.%2Fup/1.png,../up" in (out / "samples.csv").read_text()


def test_nothing_is_overwritten_and_a_changed_input_is_refused(run, scans, tmp_path):
    run("extract scans --out run")
    assert "nothing is overwritten" in run("export run scans", 2)
    assert "inside the input" in run("export run scans/new", 2)
    assert "Run `select` first" in run("export run out --subset a", 2)
    (scans / "a" / "0.png").unlink()
    assert "has changed since the run" in run("export run out", 2)
    assert not (tmp_path / "out").exists()


def test_a_moved_project_is_found_and_further_fixes_apply(run, tmp_path, monkeypatch):
    (home := tmp_path / "old").mkdir()
    (home / "t.csv").write_text(TEXTS["t.csv"], encoding="utf-8")
    (home / "c.yaml").write_text("data: t.csv")
    run("extract old/c.yaml")
    home.rename(tmp_path / "new")
    (tmp_path / "f.csv").write_text("source,action\nt.csv#3,drop\n")
    assert "39 of 40" in run("export new/runs/c out --fixes f.csv")


def test_a_weighted_subset_of_a_table_has_its_rows_and_their_weights(run, tmp_path, rng):
    table = pd.DataFrame(rng.normal(size=(200, 2)).round(3), columns=["u", "v"])
    table.assign(kind=table.u > 0).to_csv(tmp_path / "t.csv", index=False)
    changes = ["select.methods=[sift]", "select.keep=0.3", "select.weighted=true", "model=logistic"]
    run(f"select t.csv --out run --set {' --set '.join(changes)}")
    run("export run out --subset sift")
    kept, found = (
        pd.read_csv(tmp_path / name) for name in ("run/select/sift/kept.csv", "out/t.csv")
    )
    kept = kept.sort_values("record")
    assert found.u.tolist() == table.u[kept.record].tolist()
    assert found.weight.tolist() == kept.weight.tolist()


def test_a_subset_is_the_rows_that_select_kept(run, tmp_path, rng):
    y = np.arange(300) % 3
    np.savez(tmp_path / "v.npz", X=rng.normal(size=(300, 4)) + y[:, None], y=y, row=np.arange(300))
    run("select v.npz --set select.methods=[a] --set select.keep=0.3 --out run")
    assert "Choose from: a" in run("export run out --subset zz", 2)
    run("export run out --subset a")
    kept = pd.read_csv(tmp_path / "run/select/a/kept.csv")
    assert np.load(tmp_path / "out/v.npz")["row"].tolist() == kept.record.tolist()
    assert len(kept) < 300
