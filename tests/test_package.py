import ast
from importlib import import_module
from pathlib import Path

import spherecover

MANUAL = Path(__file__).parents[1] / "docs" / "api.md"


def test_type_checkers_and_the_manual_see_the_names_that_load():
    source = ast.parse(Path(spherecover.__file__).read_text(encoding="utf-8"))
    imports = next(node for node in source.body if isinstance(node, ast.If)).body
    declared = {line.names[0].asname: line.module for line in imports}
    assert declared.keys() == spherecover._HOMES.keys()
    for name, module in declared.items():
        assert getattr(spherecover, name) is getattr(import_module(module), name)
        assert f"::: spherecover.{name}\n" in MANUAL.read_text(encoding="utf-8")
