"""The vector files: their JSON documents, and writing them to a directory."""

import json
import os
from contextlib import ExitStack
from pathlib import Path

from k29.errors import InputError
from k29.files.streams import PathLike
from k29.files.writing import open_atomic
from k29.oracle.vectors.cases import (
    SCHEMA_FILE_NAMES,
    Json,
    Operation,
    VectorCase,
    read_data_file,
    read_operations,
)
from k29.oracle.vectors.values import COMPUTE_FUNCTIONS

FORMAT = "k29-vectors"
TOLERANCE = "0.0000000001"
_PARAMETERS = {"gaussian": ("sigma", str), "polynomial": ("degree", int), "bins": ("count", int)}


def build_vector_files() -> dict[str, str]:
    """Each file's text by its name: for each version, one file an operation, and the schema."""
    files = {}
    for version, schema_file_name in SCHEMA_FILE_NAMES.items():
        for operation in read_operations(version):
            text = json.dumps(_build_document(operation), indent=1) + "\n"
            files[f"k29-{operation.name}.json"] = text
        files[schema_file_name] = read_data_file(schema_file_name)
    return files


def write_vectors(directory: PathLike) -> list[Path]:
    """Write the test vectors and their schemas. The bytes are the same on every machine.

    Only earlier vector files are replaced, and only after all the new files are complete.

    Parameters
    ----------
    directory : str or path
        The output directory. It is created if it does not exist.

    Returns
    -------
    list of Path
        The files that were written.

    Examples
    --------
    >>> import k29, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     k29.write_vectors(directory)[0].name
    'k29-kernel.json'
    """
    if os.fspath(directory) in ("", "-"):
        raise InputError("the vectors are several files: give a directory's name")
    try:
        Path(directory).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create the directory {directory}: {error.strerror}") from None
    files = {Path(directory, name): text for name, text in build_vector_files().items()}
    for path in files:
        if os.path.lexists(path) and not _is_vector_file(path):
            raise InputError(f"{path} is not a file of k29's vectors; move it, or write elsewhere")
    with ExitStack() as stack:
        for path, text in files.items():
            print(text, end="", file=stack.enter_context(open_atomic(path)), flush=True)
    return list(files)


def _is_vector_file(path: Path) -> bool:
    try:
        document = json.loads(path.read_bytes()) if path.is_file() else None
    except OSError, ValueError, RecursionError:
        return False
    return isinstance(document, dict) and (
        document.get("format") == FORMAT or str(document.get("$id")).startswith(f"urn:{FORMAT}:")
    )


def _build_document(operation: Operation) -> Json:
    return {
        "format": FORMAT,
        "version": operation.version,
        "schema": SCHEMA_FILE_NAMES[operation.version],
        "operation": operation.name,
        "definition": operation.definition,
        "tolerance": TOLERANCE,
        "bugs": operation.bugs,
        "vectors": [_build_vector(operation.name, case) for case in operation.cases],
    }


def _build_vector(operation_name: str, case: VectorCase) -> Json:
    fields = COMPUTE_FUNCTIONS[operation_name](case)
    name, _, parameter = case.kernel.partition(":")
    kernel: Json = {"name": name}
    if parameter:
        key, convert = _PARAMETERS[name]
        kernel[key] = convert(parameter)
    setting = fields.get("rule") or fields.get("loss")
    parts = operation_name, case.bug, case.kernel.replace(":", "-"), setting, case.input_name
    return {"id": "/".join(filter(None, parts)), "bug": case.bug, "kernel": kernel, **fields}
