"""`pconf check`, `fit` and `predict`, for people's own tables."""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pconflearn.confidence import DEFAULT_FLOOR, effective_negatives
from pconflearn.errors import UserError
from pconflearn.files import write_text
from pconflearn.tabular.options import ReadOptions
from pconflearn.wording import counted

if TYPE_CHECKING:
    from pconflearn.tabular.diagnosis import Concern, Diagnosis

_TABLE = "a CSV, TSV, xlsx or Parquet file"


def add_commands(commands: Any) -> None:
    def command(run: Callable[[argparse.Namespace], None], summary: str, example: str) -> Any:
        parser = commands.add_parser(
            run.__name__,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=f"Example: pconf {run.__name__} {example}",
        )
        parser.set_defaults(run=run)
        return parser

    example = "buyers.csv --confidence score --scale 1-5"
    parser = command(check, "say how a table is read, and whether it can support a model", example)
    _add_survey_options(parser)
    _add_reading_options(parser)

    parser = command(fit, "fit a model to a table, and write a report", f"{example} -o shop.model")
    _add_survey_options(parser)
    parser.add_argument(
        "--miss-rate",
        type=_fraction,
        metavar="SHARE",
        help="the share of positives that may be called negative; moves the threshold",
    )
    parser.add_argument(
        "--model",
        choices=("linear", "trees"),
        default="linear",
        help="trees can learn curved effects, and need more rows (default: linear)",
    )
    _add_output(parser, "MODEL", "the model file to write")
    parser.add_argument(
        "--report", type=Path, metavar="HTML", help="the report (default: MODEL, ending in .html)"
    )
    _add_reading_options(parser)

    parser = command(predict, "score each row of a table", "shop.model visitors.csv -o scores.csv")
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file from pconf fit")
    parser.add_argument(
        "file", type=Path, metavar="FILE", help=f"{_TABLE} with the model's columns"
    )
    _add_output(parser, "OUT", "the CSV file to write, or a workbook if it ends in .xlsx")
    parser.add_argument("--id", metavar="COL", help="the column to copy (default: as in the fit)")
    _add_reading_options(parser)


def _add_output(parser: argparse.ArgumentParser, metavar: str, meaning: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar=metavar, help=meaning)


def _add_survey_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=f"{_TABLE}, of positives only")
    parser.add_argument(
        "--confidence",
        required=True,
        metavar="COL",
        help="the column with the chance that someone like this row is positive, as 0.8 or 80%%",
    )
    parser.add_argument("--id", metavar="COL", help="a column that names the rows")
    parser.add_argument("--scale", metavar="1-5", help="the confidences are points of this scale")
    parser.add_argument(
        "--positive-share",
        type=_fraction,
        metavar="SHARE",
        help="the share of everyone that is positive, as 0.3 or 30%%; corrects the confidences",
    )
    parser.add_argument(
        "--floor",
        type=_fraction,
        default=DEFAULT_FLOOR,
        help="a lower confidence is raised to this (default: %(default)s)",
    )
    for flag, meaning in (("--ignore", "to leave out"), ("--text", "to read as categories")):
        parser.add_argument(
            flag, nargs="+", action="extend", default=[], metavar="COL", help=f"columns {meaning}"
        )


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, for scripts")
    group = parser.add_argument_group("only where the file leaves it open")
    group.add_argument("--sheet", help="the workbook's sheet")
    group.add_argument("--encoding", help="such as cp1250 or shift_jis")
    group.add_argument("--decimal", choices=(".", ","), metavar=".|,", help="the decimal mark")
    group.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read 01/02/2025")


def _fraction(text: str) -> float:
    try:
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
        if 0 < value < 1:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not above 0 and below 1: write 0.3 or 30%")


def check(args: argparse.Namespace) -> None:
    from pconflearn.tabular.diagnosis import verdict

    diagnosis = _diagnose(args)
    concerns = diagnosis.concerns()
    _show(args, _facts(diagnosis, concerns), [*_account(diagnosis, concerns), verdict(concerns)[1]])


def fit(args: argparse.Namespace) -> None:
    from pconflearn.tabular.fitting import fit_table
    from pconflearn.tabular.model_file import save_model
    from pconflearn.tabular.report import headline, render_report

    _check_outputs([args.file], [args.output])
    report = args.report or args.output.with_suffix(".html")
    _check_outputs([args.file], [args.output, report])
    diagnosis = _diagnose(args)
    concerns = diagnosis.concerns()
    if fatal := [concern.message for concern in concerns if concern.is_fatal]:
        raise UserError(f"{args.file} cannot support a model. {' '.join(fatal)}")
    fitted = fit_table(diagnosis, args.model, args.miss_rate)
    write_text(report, render_report(diagnosis, concerns, fitted))
    save_model(args.output, fitted.model)
    facts = {
        **_facts(diagnosis, concerns),
        **asdict(fitted.assessment),
        "drivers": [asdict(driver) for driver in fitted.drivers],
        "model": str(args.output),
        "report": str(report),
    }
    written = f"The model is in {args.output}, and its report in {report}."
    _show(args, facts, [headline(fitted), "", *_account(diagnosis, concerns), written])


def predict(args: argparse.Namespace) -> None:
    from pconflearn.tabular.model_file import load_model
    from pconflearn.tabular.predicting import predict_file

    _check_outputs([args.model, args.file], [args.output])
    counts = predict_file(load_model(args.model), args.file, args.output, args.id, _options(args))
    line = (
        f"Wrote {counted(counts['rows'], 'row')} to {args.output}: {counts['positive']:,} "
        f"predicted positive, and {counts['unusual']:,} marked as unlike the training data."
    )
    _show(args, counts | {"output": str(args.output)}, [line])


def _check_outputs(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    def same(first: Path, second: Path) -> bool:
        if first.exists() and second.exists():
            return first.samefile(second)
        return first.resolve() == second.resolve()

    for output in outputs:
        if output.exists() and not output.is_file():
            raise UserError(f"{output} is not a plain file: name a file to write")
        if any(same(output, source) for source in inputs):
            raise UserError(f"{output} is an input, and would be lost: choose another name")
    if any(same(*pair) for pair in combinations(outputs, 2)):
        raise UserError("the model and its report would be one file: name another with --report")


def _options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(args.sheet, args.encoding, args.decimal, args.date_order)


def _diagnose(args: argparse.Namespace) -> "Diagnosis":
    from pconflearn.tabular.confidence_column import parse_scale
    from pconflearn.tabular.diagnosis import diagnose
    from pconflearn.tabular.survey import Roles, read_survey

    scale = parse_scale(args.scale) if args.scale else None
    roles = Roles(args.confidence, args.id, scale, args.ignore, args.text)
    return diagnose(read_survey(args.file, roles, _options(args)), args.floor, args.positive_share)


def _facts(diagnosis: "Diagnosis", concerns: list["Concern"]) -> dict[str, Any]:
    from pconflearn.tabular.diagnosis import verdict

    survey = diagnosis.survey
    return {
        "read_as": survey.description,
        "rows": len(survey.confidence),
        "blank_confidences": survey.blank_confidences,
        "floored_confidences": diagnosis.floored,
        "features": survey.kinds,
        "left_out": survey.left_out,
        "implied_share": diagnosis.uncorrected_share,
        "exponent": diagnosis.exponent,
        "bayes_error": diagnosis.lowest_error,
        "effective_negatives": effective_negatives(diagnosis.weights),
        "heaviest_rows": diagnosis.heaviest_rows(),
        "warnings": [{"code": c.code, "message": c.message} for c in concerns],
        "can_support_model": verdict(concerns)[0],
    }


def _account(diagnosis: "Diagnosis", concerns: list["Concern"]) -> list[str]:
    warnings = [f"Warning: {concern.message}" for concern in concerns]
    return [*diagnosis.reading(), "", *diagnosis.findings(), *warnings, ""]


def _show(args: argparse.Namespace, facts: dict[str, Any], lines: list[str]) -> None:
    if args.json:
        print(json.dumps(facts, indent=2))
        return
    for line in lines:
        # A cell's control characters must not reach the terminal.
        print("".join(character if character.isprintable() else " " for character in line))
