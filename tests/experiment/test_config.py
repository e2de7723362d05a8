import pytest

from samplesift.errors import InputError
from samplesift.experiment.config.loading import load_config


@pytest.fixture
def load(tmp_path):
    def load(text, *changes):
        (tmp_path / "c.yaml").write_bytes(text.encode())
        return load_config(tmp_path / "c.yaml", changes)

    return load


def test_the_schema_types_the_values(load):
    config = load(
        "seed: 010\nreject: {target_error: 1e-3}\ndatasets: [{path: t.csv, positive: no}]"
    )
    assert (config.seed, config.reject.target_error, config.datasets[0].positive) == (
        10,
        0.001,
        "no",
    )


def test_a_config_saved_on_windows_reads_like_a_clean_one(load):
    config = load("\ufeffdata:\r\n\r\n  train: my scans\\a\r\nmodel:\r\n  kind: MQDF\r\n")
    assert (config.model.kind, config.locate(config.data.train.path).parts[-2:]) == (
        "mqdf",
        ("my scans", "a"),
    )


def test_run_does_the_stages_whose_keys_are_there_even_empty(load):
    assert load("data: {train: x}\naudit:\nselect: {}").stages == [
        "extract",
        "train",
        "select",
        "audit",
    ]


def test_anchors_and_merges_work(load):
    data = load("data:\n  train: &a {path: x, writers: 1-5}\n  test: {<<: *a, writers: 6}").data
    assert (data.test.path, data.test.writers) == ("x", ["6"])


def test_paths_start_from_the_config_and_on_the_command_line_from_the_working_folder(
    load, tmp_path, monkeypatch
):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    config = load(
        "root: d\ndata: {train: a, test: b}", "data.test.path=c", "data.train.pattern={label}.png"
    )
    places = config.locate(config.data.train.path), config.locate(config.data.test.path), config.out
    assert places == (tmp_path / "d/a", tmp_path / "here/c", tmp_path / "runs/c")
    assert load("data: {train: a}", "root=e").root == tmp_path / "here/e"


LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12)
)


@pytest.mark.parametrize(
    ("text", "change", "message"),
    [
        (
            "seed: 1\nmodel:\n  candidats: 3",
            None,
            "line 3: model: unknown key 'candidats'. Did you mean 'candidates'",
        ),
        ("seed: 1\nseed: 2", None, "line 2: 'seed' is repeated"),
        ("select: {unit: 2.5}", None, "neither a whole number"),
        ("model: {kind: svm}", None, "unknown kind 'svm'. Choose from: templates"),
        ("data:\n\ttrain: x", None, "line 2: not valid YAML"),
        ("data:\n  train:\n    pattern: {label}.png", None, "single quotes"),
        ("data: {train: {path: x, samples: 9-1}}", None, "is no range"),
        ("data: {train: {path: x, pattern: a.png}}", None, "a pattern has {label}"),
        ("data: {test: x}", None, "data.train: this key is required"),
        ("features: {grid: 6}", None, "need `kind: gradient`"),
        ("sweep: {model.knd: [mqdf]}", None, "line 1: model: unknown key 'knd'"),
        ("sweep: {out: [a, b]}", None, "cannot be swept"),
        ("just text", None, "a config is a YAML mapping"),
        (LAUGHS, None, "past the limits"),
        ("a: &a [*a]", None, "past the limits"),
        ("a: " + "[" * 5000, None, "past the limits"),
        ("#" * 2**21, None, "limit of 1 MiB"),
        ("seed: 1", "select.unt=5", "--set select.unt=5: select: unknown key 'unt'"),
        ("seed: 1", "seed", "expected KEY=VALUE"),
        ("seed: 1", "seed.x=1", "no place 'seed.x'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_placed_and_explained(load, text, change, message):
    with pytest.raises(InputError, match=message):
        load(text, *[change] * bool(change))
