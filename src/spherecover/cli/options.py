"""The arguments and options that commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spherecover.errors import InputError

if TYPE_CHECKING:
    from spherecover.tables.reader import Dataset


class Method(StrEnum):
    """The classifiers, as ``--method`` names them."""

    COVER = "cover"
    HBCML = "hbcml"
    CML = "cml"
    CML_CENTER = "cml-center"


def _option(metavar: str, description: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=description, **settings)


TablePath = Annotated[
    Path,
    typer.Argument(
        metavar="TABLE",
        help="A CSV, Excel, Parquet or .npy file; - is standard input. "
        "label and predict also take a folder of Parquet files.",
    ),
]
Sheet = Annotated[str | None, _option("NAME", "The workbook's sheet to read.", "--sheet")]
Encoding = Annotated[
    str | None, _option("NAME", "The CSV file's encoding, such as cp1252.", "--encoding")
]
MethodOption = Annotated[Method, typer.Option("--method", help="The classifier.")]
Output = Annotated[
    Path | None,
    _option("FILE", "A .csv, .tsv, .xlsx or .parquet file. Default: print it.", "-o", "--output"),
]
MinConfidence = Annotated[
    float,
    _option("P", "Leave less confident labels blank.", "--min-confidence", min=0.0, max=1.0),
]


@dataclass
class Source:
    """The table and its labels, as every command that fits names them."""

    path: TablePath
    target: Annotated[str, _option("COLUMN", "The column of labels.", "--target")]
    labels: Annotated[
        list[Path] | None,
        _option("FILE", "More labels: one a row, or a filled-in file from suggest. Repeatable."),
    ] = None
    unlabeled: Annotated[
        str | None,
        _option("TEXT", 'Means no label, as a blank does. Default: ?, NA and N/A; "" for none.'),
    ] = None
    ignore: Annotated[
        list[str] | None, _option("COLUMN", "Do not learn from this column. Repeatable.")
    ] = None
    column: Annotated[
        list[str] | None,
        _option("COLUMN=KIND", "Take a column for a number, category, text or date. Repeatable."),
    ] = None
    sheet: Sheet = None
    encoding: Encoding = None

    def read(self, *, new_target: bool = False) -> "Dataset":
        """Read the table. With ``new_target``, it need not have the target column yet."""
        from spherecover.tables.reader import read_dataset

        return read_dataset(
            self.path,
            self.target,
            labels=self.labels or (),
            unlabeled=self.unlabeled,
            columns=self.kinds(),
            sheet=self.sheet,
            encoding=self.encoding,
            new_target=new_target,
        )

    def kinds(self) -> dict[str, str]:
        """Return ``--column`` and ``--ignore`` as the estimators' ``columns``."""
        ignored = dict.fromkeys(self.ignore or (), "ignore")
        return dict(map(_column_kind, self.column or ())) | ignored

    def protect(self, *outputs: Path | None) -> None:
        """Refuse outputs that would replace the table, a file of labels or each other."""
        refuse_overwriting([self.path, *(self.labels or ())], outputs)


def reads_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command, whose first parameter is a ``Source``, its options and progress bars."""
    shared = inspect.signature(Source).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def run(**options: Any) -> None:
        from spherecover.progress import show_progress

        with show_progress():
            command(Source(**{name: options.pop(name) for name in shared}), **options)

    path, target, labels, *rarer = shared.values()  # in the order that --help shows them
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (path, target, labels, *own, *rarer)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def refuse_overwriting(inputs: list[Path], outputs: tuple[Path | None, ...]) -> None:
    """Refuse an output that is one of the inputs, or another output."""
    taken = [path for path in inputs if path != Path("-")]
    for output in filter(None, outputs):
        if any(_is_same_file(output, path) for path in taken):
            raise InputError(f"This command already uses {output}. Write to another file.")
        taken.append(output)


def _is_same_file(a: Path, b: Path) -> bool:
    if a.exists() and b.exists():
        return a.is_file() and a.samefile(b)
    return a.resolve() == b.resolve()


def _column_kind(setting: str) -> tuple[str, str]:
    name, equals, kind = setting.rpartition("=")
    if not equals:
        raise InputError(f"--column takes COLUMN=KIND, such as zip=category, not {setting!r}.")
    return name, kind.strip().lower()
