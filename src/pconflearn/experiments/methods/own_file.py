"""Reading and running the file of a researcher's own method."""

import ast
import sys
from functools import lru_cache
from importlib import util
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from pconflearn.core.errors import UserError
from pconflearn.core.seeds import seed_globally


class Function(NamedTuple):
    arguments: set[str]
    takes_any_keyword: bool

    def takes(self, key: str) -> bool:
        return self.takes_any_keyword or key in self.arguments


def functions_of(file: Path) -> dict[str, Function]:
    """Read, not imported: planning must not need the file's packages."""
    try:
        return _functions_in(file.read_bytes(), file.name)
    except (OSError, SyntaxError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise UserError(
            f"cannot read the method {file} ({reason}): mend it, or its path"
        ) from error


@lru_cache
def _functions_in(source: bytes, filename: str) -> dict[str, Function]:
    tree = ast.parse(source, filename)
    return {
        node.name: Function(
            {argument.arg for argument in (*node.args.args, *node.args.kwonlyargs)},
            node.args.kwarg is not None,
        )
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
    }


def module_of(method: str, file: Path) -> ModuleType:
    name, source = f"pconf_own_method_{method}", file.read_bytes()
    loaded = sys.modules.get(name)
    if not loaded or (loaded.__file__, getattr(loaded, "__source__", None)) != (str(file), source):
        spec = util.spec_from_file_location(name, file)
        assert spec and spec.loader
        sys.modules[name] = module = util.module_from_spec(spec)
        # Now, as an import inside a function would come too late to be seeded.
        seed_globally(0, imports_torch=b"torch" in source)
        # From the source itself, so that no stale bytecode is read, and none is written.
        exec(compile(source, file, "exec"), vars(module))
        vars(module)["__source__"] = source
    return sys.modules[name]
