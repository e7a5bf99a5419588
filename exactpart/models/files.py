"""Load the function that `file.py:name` names. The file is the user's own, and it is run."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any
from zlib import crc32

from ..errors import FunctionError, InputError, described

_REFERENCE = re.compile(r"\s*(.+\.py)\s*(?:::?\s*(\w*)\s*)?")


def names_a_function(text: str) -> bool:
    return ".py" in text and len(text) < 4096 and bool(_REFERENCE.fullmatch(text))


def function_in_file(reference: str) -> Callable[..., Any]:
    file, name = _REFERENCE.findall(reference)[0]
    if not name:
        raise InputError(f"Say which function of {file} to use, as in {file}:mine.")
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {file}.")
    function = getattr(_run(path.resolve(), file), name, None)
    if not callable(function):
        raise InputError(f"{file} has no function {name}.")
    return function  # type: ignore[no-any-return]


def _run(path: Path, shown: str) -> ModuleType:
    import cloudpickle

    module = ModuleType(f"exactpart_file_{crc32(bytes(path)):x}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    cloudpickle.register_pickle_by_value(module)  # a worker may not have the file
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules that lie beside it
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise FunctionError(f"Running {shown} raised {described(error)}") from error
    return module
