"""Each reader on bytes put together here, and every image variant beside a clean image."""

import gzip
import io
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from samplesift.data.decode import to_grey
from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.config.sources import SourceSettings
from samplesift.experiment.inputs.sources import find_files, open_source
from samplesift.hcl.extractor import Extractor
from tests.made import glyphs, scan

CLEAN = scan(glyphs(1, 1)[0, 0])
ELL = np.array([[0, 255, 255], [0, 0, 255]], np.uint8)  # like nothing else when turned or mirrored


def read(path, **settings):
    given = SourceSettings(path=path.name, **settings)
    source = open_source(find_files(given, Config(root=path.parent)), given)
    return source.catalogue, [block.load() for block in source.blocks()]


def gnt_bytes():
    return b"".join(
        struct.pack("<I2sHH", 16, code, 3, 2) + ELL.tobytes() for code in (b"\xd6\xd0", b"A\0")
    )


def mpf_bytes():
    header = struct.pack("<i8s5s20sh20sii", 67, b"MPF", b"note", b"GB", 2, b"unsigned char", 2, 3)
    return header + b"\xb0\xa1\x01\x02\x03" + b"\xd7\xf9\x04\x05\xff"


def idx_bytes(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def encoded(image, format="PNG", **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def test_hcl_rows_run_downwards_with_the_highest_bit_leftmost(tmp_path):
    record = b"\x80" + bytes(7) + (b"\x80" + bytes(7)) * 62 + b"\xff" * 8  # an L
    (tmp_path / "xx001.hcl").write_bytes(bytes(512) + record + bytes(512 * 3754))
    catalogue, [bitmaps] = read(tmp_path / "xx001.hcl")
    picture = Extractor("directional", "linear").pictures(bitmaps)[0]
    assert picture[:, 0].all() and picture[-1].all() and not picture[:-1, 1:].any()
    assert "".join(catalogue.labels[[0, 1, 94, -1]]) == "啊阿薄座"


def test_hcl_writers_run_from_xx_to_hh(tmp_path):
    for name in ("hh001.hcl", "xx010.HCL", "xx002.hcl"):
        (tmp_path / name).write_bytes(bytes(1_923_072))
    assert read(tmp_path)[0].writers.tolist() == ["xx002", "xx010", "hh001"]


@pytest.mark.parametrize("in_zip", [False, True])
def test_gnt_gives_labels_writers_and_upright_images(tmp_path, in_zip):
    if in_zip:
        with zipfile.ZipFile(tmp_path / "part1.zip", "w") as archive:
            archive.writestr("1001-c.gnt", gnt_bytes())
    else:
        (tmp_path / "1001-c.gnt").write_bytes(gnt_bytes())
    catalogue, [scans] = read(tmp_path)
    assert (catalogue.labels.tolist(), catalogue.writers.tolist()) == (["中", "A"], ["1001-c"])
    assert np.array_equal(scans.pixels[6:].reshape(scans.shapes[1]), ELL)


def test_mpf_gives_ready_features(tmp_path):
    (tmp_path / "001.mpf").write_bytes(mpf_bytes())
    catalogue, [features] = read(tmp_path)
    assert (catalogue.labels.tolist(), features.fine.tolist()) == (
        ["啊", "座"],
        [[1, 2, 3], [4, 5, 255]],
    )


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_idx_finds_its_labels_by_name(tmp_path, suffix, pack):
    (tmp_path / f"t-images-idx3-ubyte{suffix}").write_bytes(pack(idx_bytes(np.stack([ELL, ELL]))))
    (tmp_path / f"t-labels-idx1-ubyte{suffix}").write_bytes(pack(idx_bytes(np.array([7, 3], "u1"))))
    catalogue, [scans] = read(tmp_path / f"t-images-idx3-ubyte{suffix}")
    assert catalogue.labels.tolist() == ["7", "3"]
    assert np.array_equal(scans.pixels[:6].reshape(scans.shapes[0]), ELL)


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.csv"])
def test_ready_features_come_in_three_containers(tmp_path, name):
    vectors = np.array([[0.5, 2], [3, -4.5]])
    np.save(tmp_path / "x.npy", vectors)
    (tmp_path / "y.txt").write_bytes("\ufefflabel\r\n猫\r\n\r\ndog\r\n".encode())
    np.savez(tmp_path / "x.npz", X=vectors, y=["猫", "dog"])
    (tmp_path / "x.csv").write_text("a;b;kind\n0,5;2;猫\n3;-4,5;dog\n", encoding="utf-8")
    catalogue, [features] = read(
        tmp_path / name, **({"labels": "y.txt"} if name == "x.npy" else {})
    )
    assert (catalogue.labels.tolist(), features.fine.tolist()) == (["猫", "dog"], vectors.tolist())


def test_pickled_objects_are_never_loaded(tmp_path):
    np.savez(tmp_path / "x.npz", X=np.eye(2), y=np.array(["a", None], object))
    with pytest.raises(InputError, match="Python objects are never loaded"):
        read(tmp_path / "x.npz")


def test_a_missing_feature_is_placed(tmp_path):
    np.savez(tmp_path / "x.npz", X=[[1, 2], [3, np.nan]], y=[0, 1])
    with pytest.raises(InputError, match="sample 1, feature 1 is nan"):
        read(tmp_path / "x.npz")


@pytest.mark.parametrize("header", ["", "path,label,writer\n", "\ufeffFile,Class,Writer\r\n\r\n"])
def test_a_list_names_images_labels_and_writers(tmp_path, header):
    for name in ("a b.png", "c.PNG"):
        (tmp_path / name).write_bytes(encoded(CLEAN))
    (tmp_path / "list.csv").write_text(
        f"{header}a b.png,永,ann\n.\\c.PNG,no,bo\n", encoding="utf-8"
    )
    catalogue, _ = read(tmp_path / "list.csv")
    assert (catalogue.labels.tolist(), catalogue.writers.tolist()) == (["永", "no"], ["ann", "bo"])


def with_alpha(shade):
    return Image.fromarray(np.dstack([np.full_like(CLEAN, shade)] * 3 + [255 - CLEAN]))


def in_colours(ink, paper):
    return np.where(CLEAN[..., None], paper, ink).astype("u1")


def with_thumbnail():
    small = Image.new("L", (8, 8))
    small.encoderinfo = {"tiffinfo": {254: 1}}
    return encoded(CLEAN, "TIFF", save_all=True, append_images=[small])


def turned(format):
    exif = Image.Exif()
    exif[0x0112] = 6  # "turn a quarter clockwise to view"
    return encoded(np.rot90(CLEAN).copy(), format, exif=exif)


VARIANTS = {
    "light-ink.png": lambda: encoded(255 - CLEAN),
    "faint-ink.png": lambda: encoded(np.where(CLEAN, 240, 220).astype("u1")),
    "black-on-transparent.png": lambda: encoded(with_alpha(0)),
    "white-on-transparent.png": lambda: encoded(with_alpha(255)),
    "opaque-alpha.png": lambda: encoded(Image.fromarray(CLEAN).convert("RGBA")),
    "transparent-colour.gif": lambda: encoded(
        Image.fromarray(CLEAN).convert("P"), "GIF", transparency=255
    ),
    "1-bit.bmp": lambda: encoded(Image.fromarray(CLEAN).convert("1"), "BMP"),
    "palette.png": lambda: encoded(Image.fromarray(CLEAN).convert("RGB").quantize()),
    "16-bit.png": lambda: encoded(np.where(CLEAN, 60000, 3000).astype("u2")),
    "float.tif": lambda: encoded((CLEAN / 255).astype("f4"), "TIFF"),
    "float-over-1.tif": lambda: encoded((CLEAN / 250).astype("f4"), "TIFF"),
    "float-to-4.tif": lambda: encoded((CLEAN / 64).astype("f4"), "TIFF"),
    "mask.png": lambda: encoded((CLEAN == 0).astype("u1")),
    "red-on-olive.png": lambda: encoded(in_colours((200, 0, 0), (68, 68, 0))),
    "red-on-blue.png": lambda: encoded(in_colours((160, 0, 0), (0, 32, 255))),
    "lab.tif": lambda: encoded(Image.merge("LAB", [Image.fromarray(CLEAN)] * 3), "TIFF"),
    "thumbnail.tif": lambda: with_thumbnail(),
    "cmyk.tif": lambda: encoded(Image.fromarray(CLEAN).convert("CMYK"), "TIFF"),
    "exif.png": lambda: turned("PNG"),
    "exif.tiff": lambda: turned("TIFF"),
    "UPPER CASE.PNG": lambda: encoded(CLEAN),
    "really-a-bmp.jpg": lambda: encoded(CLEAN, "BMP"),
}


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize(
    "extractor", [Extractor("directional", "linear"), Extractor("gradient", "moment")]
)
def test_an_image_variant_gives_the_features_of_a_clean_one(tmp_path, name, extractor):
    (tmp_path / "永").mkdir()
    (tmp_path / "永" / "clean.png").write_bytes(encoded(CLEAN))
    (tmp_path / "永" / name).write_bytes(VARIANTS[name]())
    one, other = extractor(read(tmp_path)[1][0]).fine.astype(int)
    assert one.any() and np.abs(one - other).max() <= (extractor.kind == "gradient")


def test_a_turned_jpeg_is_set_upright():
    upright = to_grey(Image.open(io.BytesIO(turned("JPEG"))))
    assert np.array_equal(upright > 127, CLEAN > 127)


CLUTTER = ["永/.DS_Store", "永/Thumbs.db", "__MACOSX/永/._a.png", "永/._a.png"]


@pytest.mark.parametrize("names", ["folder", "marked", "utf-8", "gbk"])
def test_chinese_folder_names_are_read_and_clutter_is_not(tmp_path, names, caplog):
    members = {"永/a.png": encoded(CLEAN), "一/b.png": encoded(CLEAN)} | dict.fromkeys(
        CLUTTER, b"?"
    )
    path = tmp_path / ("my scans" if names == "folder" else "my scans.zip")
    if names == "folder":
        for name, content in members.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    else:  # zipfile marks names as UTF-8, so unmarked ones are patched in afterwards
        raw = {} if names == "marked" else {c: c.encode(names) for c in "永一"}
        stand_ins = {c: chr(64 + i + 17) * len(code) for i, (c, code) in enumerate(raw.items())}
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(f"top/{name}".translate(str.maketrans(stand_ins)), content)
        for c, code in raw.items():
            path.write_bytes(
                path.read_bytes().replace(f"/{stand_ins[c]}/".encode(), b"/" + code + b"/")
            )
    encoding = None if names in ("folder", "marked") else names
    if encoding:
        with pytest.raises(InputError, match=f"`encoding`.*{encoding}: top/永/a.png"):
            read(path)
    assert read(path, encoding=encoding)[0].labels.tolist() == ["一", "永"]
    assert not caplog.records


def test_a_zip_that_states_a_name_in_unicode_needs_no_encoding(tmp_path):
    member, name = zipfile.ZipInfo("QQ/1.png"), "あ/1.png".encode()
    checksum = zlib.crc32(b"\x82\xa0/1.png")
    member.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, checksum) + name
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr(member, encoded(CLEAN))
    path.write_bytes(path.read_bytes().replace(b"QQ/", b"\x82\xa0/"))
    assert read(path)[0].labels.tolist() == ["あ"]


def test_emnist_is_set_upright(tmp_path):
    (tmp_path / "emnist-a-images-idx3-ubyte").write_bytes(idx_bytes(ELL.T[None].copy()))
    (tmp_path / "emnist-a-labels-idx1-ubyte").write_bytes(idx_bytes(np.array([7], "u1")))
    [scans] = read(tmp_path / "emnist-a-images-idx3-ubyte")[1]
    assert np.array_equal(scans.pixels.reshape(scans.shapes[0]), ELL)


@pytest.mark.parametrize(
    "images",
    [
        np.stack([CLEAN] * 3, axis=2),
        np.stack([CLEAN / 255] * 3),
        CLEAN / 255 * 1.0000001,
        CLEAN // 255 * 16,
    ],
)
def test_arrays_in_colour_or_of_any_range_with_labels_apart_give_the_clean_image(tmp_path, images):
    np.savez(tmp_path / "x.npz", [images, images])
    np.savez(tmp_path / "y.npz", np.eye(3)[[2, 0]])
    catalogue, [scans] = read(tmp_path / "x.npz", labels="y.npz")
    assert catalogue.labels.tolist() == ["2", "0"]
    assert np.array_equal(scans.pixels.reshape(2, *CLEAN.shape)[1], CLEAN)


def images_at(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encoded(CLEAN))
    return folder


def test_a_pattern_that_could_give_two_labels_is_refused(tmp_path):
    images_at(tmp_path, "kanaKA1.png", "kanaKI12.png")
    with pytest.raises(InputError, match="could give K, or KA1"):
        read(tmp_path, pattern="kana{label}{}.png")
    assert read(tmp_path, pattern="kana{label}{number}.png")[0].labels.tolist() == ["KA", "KI"]


def test_equal_class_folders_under_different_parents_are_not_merged_on_a_guess(tmp_path):
    images_at(tmp_path, "greek/c1/1.png", "latin/c1/1.png")
    with pytest.raises(InputError, match="there is also a folder 'c1'"):
        read(tmp_path, pattern="{label}/{}.png")
    assert read(tmp_path, pattern="{}/{label}/{}.png")[0].labels.tolist() == ["c1", "c1"]
    spanning = read(tmp_path, pattern="{label}/{label}/{}.png")[0]
    assert spanning.labels.tolist() == ["greek/c1", "latin/c1"]


def test_the_sheets_that_images_were_cut_from_are_their_writers(tmp_path):
    images_at(tmp_path, "a/ann_r01_c01.png", "b/bo_r01_c02.png")
    assert read(tmp_path)[0].writers.tolist() == ["ann", "bo"]


def test_nested_folders_are_ambiguous(tmp_path):
    for name in ("a/w1/1.png", "b/w1/1.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(encoded(CLEAN))
    with pytest.raises(InputError, match="cannot tell its class"):
        read(tmp_path)
    assert read(tmp_path, pattern="{label}/{writer}/*.png")[0].labels.tolist() == ["a", "b"]


@pytest.mark.parametrize("header", ["", "path,label\n"])
@pytest.mark.parametrize("separator", [",", ";"])
def test_spaces_and_numbers_in_listed_paths_do_not_pass_for_columns(tmp_path, header, separator):
    names = [f"writer {n} sheet 1 a.png" for n in range(4)]
    for name in names:
        (tmp_path / name).write_bytes(encoded(CLEAN))
    (tmp_path / "list.csv").write_text((header + ",x\n".join([*names, ""])).replace(",", separator))
    assert read(tmp_path / "list.csv")[0].files.tolist() == names
