"""Images in a folder for each class."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from pathlib import Path, PurePosixPath

from PIL import Image

from samplesift.data.files import split_named
from samplesift.errors import InputError
from samplesift.experiment.config.schema import source_name
from samplesift.experiment.export.choice import Choice
from samplesift.experiment.inputs.originals import each_sample
from samplesift.experiment.report.output import write_csv

_UNFIT_FOR_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.|[. ]$')


def write_images(choices: list[Choice], folder: Path) -> None:
    """Copy each file byte for byte. `samples.csv` holds what folders cannot say, if anything."""
    rows, places = [], {}
    for choice in choices:
        catalogue = choice.source.catalogue
        writers = catalogue.writers[catalogue.writer] if len(catalogue.writers) else None
        labels = catalogue.labels.tolist()
        for row, (name, content) in enumerate(_files(choice)):
            place = _side_of(name, choice) / _folder_name(labels[row])
            if place not in places:
                if labels[row] and (folder / place).exists():
                    raise InputError(
                        f"The class '{labels[row]}' cannot have a folder of its own on this disk. "
                        "Export to one that tells upper from lower case."
                    )
                (folder / place).mkdir(parents=True, exist_ok=True)
            places[place] = labels[row]
            path = _write_beside(folder / place, _folder_name(PurePosixPath(name).name), content)
            rows.append(
                {
                    "path": path.relative_to(folder).as_posix(),
                    "label": labels[row],
                    "writer": None if writers is None else str(writers[row]),
                    "weight": None if choice.weights is None else float(choice.weights[row]),
                }
            )
    columns = [key for key in rows[0] if all(row[key] is not None for row in rows)]
    if len(columns) > 2 or any(_folder_name(label) != label for label in places.values()):
        write_csv(folder / "samples.csv", columns, ([row[key] for key in columns] for row in rows))


def _files(choice: Choice) -> Iterator[tuple[str, bytes]]:
    """Each sample's name and content. A record of a larger file becomes a PNG."""
    names = choice.source.catalogue.sources()
    if choice.found.kind == "images":
        by_name = {file.name: file for file in choice.found.files}
        yield from ((name, by_name[name].read()) for name in names)
        return
    for name, image in zip(names, each_sample(choice.source), strict=True):
        Image.fromarray(image).save(content := BytesIO(), "PNG")
        file, _, record = name.rpartition("#")
        yield f"{file.rpartition('.')[0]}_{record}.png", content.getvalue()


def _side_of(name: str, choice: Choice) -> Path:
    """The folder, such as `train`, in which a path that holds its own split has a file."""
    folders = name.removeprefix(source_name(choice.settings.path) + "/").split("/")[:-1]
    sides = filter(split_named, folders) if choice.settings.split in ("train", "test") else []
    return Path(*list(sides)[:1])


def _folder_name(label: str) -> str:
    return _UNFIT_FOR_NAMES.sub(lambda unfit: f"%{ord(unfit[0]):02X}", label)


def _write_beside(folder: Path, name: str, content: bytes) -> Path:
    """Write a file under its name or, if another has it, as NAME-2, NAME-3 and so on."""
    path = first = folder / name
    for number in count(2):
        if not path.exists():
            break
        path = first.with_stem(f"{first.stem}-{number}")
    path.write_bytes(content)
    return path
