"""The one place where an image file is opened. It stays light, for worker processes."""

import warnings
from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from samplesift.data.files import File
from samplesift.data.samples import to_bytes
from samplesift.errors import InputError, reading

MAX_PIXELS = 80_000_000
MAX_FILE_BYTES = 256 << 20
_WORKING_SIDE = 1024  # far more than a 64 x 64 canvas can show
_NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}  # EPS would start Ghostscript


@cache
def _formats() -> dict[str, str]:
    known = Image.registered_extensions()
    return {suffix: name for suffix, name in known.items() if name in {*Image.OPEN} - _NOT_PICTURES}


@cache
def _formats_to_try() -> list[str]:
    return list(dict.fromkeys(["PNG", "JPEG", "BMP", "TIFF", *_formats().values()]))


def is_image(name: str) -> bool:
    suffix = "." + name.rpartition(".")[2].lower()
    return "." in name and (suffix in (".png", ".jpg") or suffix in _formats())


def decode_all(files: list[File]) -> list[np.ndarray | InputError]:
    """Each file as grey bytes, or the reason why it cannot be read."""
    decoded: list[np.ndarray | InputError] = []
    for file in files:
        try:
            with reading(file.name):
                decoded.append(_decode(file))
        except InputError as error:
            decoded.append(error)
    return decoded


def _decode(file: File) -> np.ndarray:
    if file.size() > MAX_FILE_BYTES:
        raise ValueError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB an image")
    try:
        image = Image.open(BytesIO(file.read()), formats=_formats_to_try())
    except UnidentifiedImageError:
        raise ValueError("not an image in any known format") from None
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(
            f"{image.width} x {image.height} is past the limit of {MAX_PIXELS:,} pixels"
        )
    if image.format == "TIFF" and getattr(image, "is_animated", False):
        raise ValueError("it has several pages, but a file must hold one sample")
    return to_grey(image)


def to_grey(image: Image.Image) -> np.ndarray:
    """Any image, upright, as a matrix of bytes."""
    if image.format == "TIFF" or "exif" in image.info:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # more than 8 bits, which Pillow would clip
        image = Image.fromarray(to_bytes(np.asarray(image)[None])[0])
    elif image.has_transparency_data:
        image = _on_paper(image.convert("RGBA"))
    elif image.mode != "L":
        image = image.convert("L")
    if max(image.size) > _WORKING_SIDE:
        image = image.reduce(-(-max(image.size) // _WORKING_SIDE))
    return np.asarray(image)


def _on_paper(image: Image.Image) -> Image.Image:
    """Fill what is transparent with a paper on which the ink shows."""
    grey, alpha = image.convert("L"), image.getchannel("A")
    opacity = np.asarray(alpha)
    visible = np.asarray(grey)[opacity > opacity.max() // 2]
    typical = int(np.median(visible)) if visible.size else 0
    has_own_paper = visible.size > opacity.size / 2 and np.ptp(visible) > 64
    paper = typical if has_own_paper else 255 * (typical < 128)
    return Image.composite(grey, Image.new("L", image.size, paper), alpha)


# Pillow warns of sizes that are refused above anyway, and of odd metadata that is never used.
warnings.filterwarnings("ignore", module=r"PIL\.")
