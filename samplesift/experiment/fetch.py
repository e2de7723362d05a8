"""Download the public data sets that the shipped configs use."""

import gzip
import hashlib
import logging
import zlib
from pathlib import Path
from typing import NamedTuple

import pooch

from samplesift.errors import InputError, suggest
from samplesift.progress import track


class Download(NamedTuple):
    name: str
    url: str
    checksum: str  # ALGORITHM:DIGEST
    unpacked_sha256: str | None = None  # accepts a copy that was compressed anew


_GITHUB = "https://raw.githubusercontent.com"
_BROWNLEE = f"{_GITHUB}/jbrownlee/Datasets/d20fcb6402ae34e653d4513b00f39257bb37ed7f"


def _mnist(name: str, md5: str, unpacked_sha256: str) -> Download:
    url = f"https://ossci-datasets.s3.amazonaws.com/mnist/{name}"
    return Download(name, url, f"md5:{md5}", unpacked_sha256)


COLLECTIONS = {
    "uci": [
        Download(
            "pima-indians-diabetes.data",
            f"{_BROWNLEE}/pima-indians-diabetes.data.csv",
            "sha256:6bfe5d0f379d17a0e0819b996407e3c09bf80febd4287f2ed212190dfff154af",
        ),
        Download(
            "phoneme.csv",
            f"{_BROWNLEE}/phoneme.csv",
            "sha256:eacbb9f7a2b2135d067bff28ed7b9adb760f61f5e91f375f91e22e7e42ace24d",
        ),
        Download(
            "haberman.data",
            f"{_BROWNLEE}/haberman.csv",
            "sha256:b4b7a32586a5668f9f4d6dc8be9d1bc8cd4822523affb1f6b5bfc350681ef3e2",
        ),
        Download(
            "transfusion.data",
            f"{_GITHUB}/JunjieHao5/CS-6375-ML-Assignment1/"
            "73b31240d8d49a012df2cc6d039c82e371ad0e50/transfusion.data",
            "sha256:96c8e1091b9c037bcaf25a19b24b49d07771cd88689ffd273e056e9e8845ffe7",
        ),
        Download(
            "balance-scale.data",
            f"{_GITHUB}/Lohit244/BalanceScaleDecesionTree/"
            "5d260993cc0b2491e7431a76255104e0922e4baf/balance-scale.data",
            "sha256:2c408e6a2da9570782a4455d9c0a0c2f1199f0dea74134150e2f49c7697b01f1",
        ),
        Download(
            "letter-recognition.data",
            f"{_GITHUB}/davidgasquez/letter-recognition/"
            "f93744cb7bb8d99b48c07e3ac2a1d4bd29df1429/letter-recognition.data",
            "sha256:2b89f3602cf768d3c8355267d2f13f2417809e101fc2b5ceee10db19a60de6e2",
        ),
    ],
    "mnist": [
        _mnist(
            "train-images-idx3-ubyte.gz",
            "f68b3c2dcbeaaa9fbdd348bbdeb94873",
            "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
        ),
        _mnist(
            "train-labels-idx1-ubyte.gz",
            "d53e105ee54ea40749a09fcbcd1e9432",
            "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
        ),
        _mnist(
            "t10k-images-idx3-ubyte.gz",
            "9fb629c4189551a2d022fa330f9573f3",
            "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
        ),
        _mnist(
            "t10k-labels-idx1-ubyte.gz",
            "ec29112dd5afa0611ce80d1b7f02629c",
            "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
        ),
    ],
}


def fetch(name: str, folder: Path) -> list[Path]:
    """Put a collection's files in `folder/name`, downloading only those that are not there."""
    if name == "chinese-mnist":
        raise InputError(
            "Chinese MNIST cannot be fetched from here. Download G. Preda's 'Chinese MNIST' from "
            f"Kaggle, and save the archive as {folder / 'chinese-mnist.zip'}. Its images are "
            "named input_WRITER_SHEET_CODE.jpg."
        )
    if name not in COLLECTIONS:
        raise InputError(f"'{name}' cannot be fetched. {suggest(name, COLLECTIONS)}")
    downloads, target = COLLECTIONS[name], folder / name
    absent = [each for each in downloads if not (target / each.name).exists()]
    for each in downloads:
        if each not in absent and not is_intact(target / each.name, each):
            raise InputError(
                f"{target / each.name}: differs from the published file, and was left as it is. "
                "Move or delete it, then fetch again."
            )
    pooch.get_logger().setLevel(logging.WARNING)  # it would print past the progress display
    for done, each in enumerate(track(absent, "Downloading", len(absent))):
        try:
            pooch.retrieve(each.url, each.checksum, each.name, target)
        except (OSError, ValueError) as error:
            wanted = "".join(f"\n  {rest.name}  from  {rest.url}" for rest in absent[done:])
            raise InputError(
                f"{each.name}: could not be fetched ({_cause(error)}). "
                f"Try again, or put these files in {target} yourself:{wanted}"
            ) from error
    return [target / each.name for each in downloads]


def is_intact(path: Path, download: Download) -> bool:
    algorithm, _, digest = download.checksum.partition(":")
    try:
        if pooch.file_hash(path, algorithm) == digest:
            return True
        with gzip.open(path) as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == download.unpacked_sha256
    except (OSError, EOFError, zlib.error):
        return False


def _cause(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    if not isinstance(error, OSError):  # pooch's ValueError
        return "what arrived has the wrong checksum"
    return error.strerror or "no connection"
