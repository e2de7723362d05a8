"""Bad input gets a clear message and exit code 2, and costs no earlier result."""

import json
import shutil
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.made import few_candidates


def cut_hcl():
    Path("xx017.hcl").write_bytes(bytes(1_500_000))
    return "data.train=xx017.hcl"


def broken_image():
    Path("scans/啊/w1.png").write_bytes(Path("scans/啊/w1.png").read_bytes()[:99])


def blank_image():
    Image.new("L", (20, 20), 255).save("scans/啊/w1.png")


def copied_image():
    shutil.copy("scans/啊/w1.png", "scans/啊/w10.png")


def resaved_image():
    Image.open("scans/啊/w1.png").convert("RGB").save("scans/啊/w10.png")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (cut_hcl, "xx017.hcl: 1,500,000 bytes, but an HCL file has 1,923,072. The copy looks cut"),
        (lambda: "data.train.path=nowhere", "no such file or folder"),
        (lambda: "model.knd=mqdf", "Did you mean 'kind'?"),
        (lambda: "data.test.writers=9-12", "is also the training sample scans/"),
        (lambda: "data.test.writers=50-60", "numbered from 1 to 12"),
        (lambda: "data.train.pattern={label}.jpg", "no image matches"),
        (lambda: "data.train.labels=c.yaml", "`labels` does not apply"),
        (lambda: "data.train.first=3", "at least two classes"),
        (broken_image, "scans/啊/w1.png: cannot be read"),
        (blank_image, "scans/啊/w1.png: is blank"),
        (copied_image, "scans/啊/w10.png is also the training sample scans/啊/w1.png"),
        (resaved_image, "are copies of a training sample"),
    ],
)
def test_a_fault_is_named_and_earlier_results_stay(project, spoil, message):
    project.use_scans().run("train")
    before = project.results()
    assert message in project.refusal("train", "--set", spoil() or "seed=0")
    assert project.results() == before


@pytest.mark.parametrize("spoil", [broken_image, blank_image])
def test_an_unreadable_image_can_be_skipped_but_never_in_silence(project, spoil):
    project.use_scans()
    spoil()
    assert "skipped 1" in project.run("train", "-q", "--set", "data.train.unreadable=skip").stderr
    assert project.table("extract/train/skipped.csv") == [{"source": "scans/啊/w1.png"}]
    predict = ("predict", "out/train/model.npz", "scans/啊")
    assert project.call(*predict, code=2).stdout == ""
    assert (
        "scans/啊/w1.png,,,,unreadable" in project.call(*predict, "--set", "unreadable=skip").stdout
    )


@pytest.mark.parametrize("kind", ["templates", "mqdf", "nearest-neighbor"])
def test_a_model_with_any_array_out_of_shape_is_refused(project, kind):
    project.use_scans(model=few_candidates(kind, 2)).run("train")
    arrays = dict(np.load("out/train/model.npz"))
    for name, array in arrays.items():
        spoilt = [array[None], array.astype("S9") if name.startswith("model") else array[None]]
        spoilt += [array[..., :-1]] if array.ndim and "gaussians.axes" not in name else []
        for damaged in spoilt:
            np.savez("bad.npz", **arrays | {name: damaged})
            assert "bad.npz" in project.call("predict", "bad.npz", "scans", code=2).stderr, name


def test_a_newer_format_is_refused(project):
    project.use_blobs().run("train")
    arrays = dict(np.load("out/train/model.npz"))
    np.savez(
        "new.npz",
        **arrays | {"about": json.dumps(json.loads(str(arrays["about"])) | {"format": 99})},
    )
    assert "has format 99" in project.call("predict", "new.npz", "test.npz", code=2).stderr
    manifest = project.out / "extract/manifest.json"
    manifest.write_text(manifest.read_text().replace('"format": 2', '"format": 99'))
    assert "Upgrade" in project.refusal("train")


def test_samples_of_another_kind_are_refused_by_predict(project):
    project.use_scans().use_blobs().run("train")
    np.save("narrow.npy", np.ones((2, 3)))
    predict = ("predict", "out/train/model.npz")
    assert "holds images" in project.call(*predict, "scans", code=2).stderr
    assert (
        "has 3 features; the model takes 12" in project.call(*predict, "narrow.npy", code=2).stderr
    )


def huge_png():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 12_000, 12_000, 16, 6, 0, 0, 0))
    Path("huge/a").mkdir(parents=True)
    Path("huge/a/1.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    return "huge"


def zip_bomb():
    with zipfile.ZipFile("bomb.zip", "w") as archive:
        archive.writestr("w.gnt", b"")
        archive.filelist[0].file_size = 3 << 30
    return "bomb.zip"


def huge_idx():
    Path("x.idx").write_bytes(struct.pack(">HBB3I", 0, 8, 3, *[2**32 - 1] * 3))
    return "x.idx"


def huge_gnt_record():
    Path("w.gnt").write_bytes(struct.pack("<I2sHH", 10 + 60_000**2, b"\xb0\xa1", 60_000, 60_000))
    return "w.gnt"


def wide_features():
    np.savez_compressed("wide.npz", X=np.zeros((2, 20_000)), y=[0, 1])
    return "wide.npz"


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address space limit")
@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (huge_png, "80,000,000"),
        (zip_bomb, "2 GiB"),
        (huge_idx, "2 GiB"),
        (huge_gnt_record, "4096"),
        (wide_features, "16,384"),
    ],
)
def test_input_past_a_limit_is_refused_within_a_gigabyte(project, make, limit):
    import resource

    project.configure(data={"train": make()})
    capped = project.start(
        "extract",
        "c.yaml",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2),
    )
    assert limit in capped.communicate()[1] and capped.returncode == 2
