"""NAME.clf: a zip archive of a model's folder, which holds the classifier's matrices too."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from w2vcli.errors import W2VError
from w2vcli.files.atomic import atomic_file, working_folder
from w2vcli.files.replacing import check_marked_output, check_suffix
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import load

FORMAT_VERSION = 1
_VERSION_FILE = "w2v-classifier-version"


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_suffix(path, [".clf"], "Name a .clf file.")
    check_marked_output(path, _VERSION_FILE.encode(), inputs)


def write_classifier(model: Embeddings, path: Path) -> None:
    check_output(path)
    with working_folder(path) as folder, atomic_file(path) as file:
        model.save(folder)
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_VERSION_FILE, str(FORMAT_VERSION))
            for part in sorted(folder.iterdir()):
                archive.write(part, part.name)


def read_classifier(path: Path) -> Embeddings:
    try:
        with ZipFile(path) as archive, working_folder(None) as folder:
            if (version := int(archive.read(_VERSION_FILE))) > FORMAT_VERSION:
                raise W2VError(f"{path} has format version {version}, and needs a newer w2v.")
            archive.extractall(folder)
            return load(folder)
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is no classifier"
        raise W2VError(f"Cannot read {path}: {cause}. w2v classify writes one.") from error
