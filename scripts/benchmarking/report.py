"""Markdown tables of results. A mean over fewer programs than the table has says so."""

from statistics import geometric_mean

from benchmarking.measure import Engine, Row
from benchmarking.process import Failure, Run


def markdown(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    return "\n".join(
        "| " + " | ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]) + " |"
        for line in [lines[0], rule, *lines[1:]]
    )


def column(title: str, values: list[float | None], places: int) -> list[str]:
    measured = [value for value in values if value is not None]
    mean = f"{geometric_mean(measured):.{places}f}" if measured else "-"
    mean += f" (of {len(measured)})" if 0 < len(measured) < len(values) else ""
    return [title, *("failed" if value is None else f"{value:.{places}f}" for value in values), mean]


def speeds(rows: dict[str, Row], ours: list[Engine]) -> str:
    engines = list(next(iter(rows.values())))
    ratios = [(engine, peer) for engine in engines if engine in ours for peer in engines if peer not in ours]
    runs = {e: [run if isinstance(run := row[e], Run) else None for row in rows.values()] for e in engines}
    columns = [["benchmark", *rows, "geometric mean"]]
    for engine in engines:
        columns.append(column(f"{engine.title} s", [run.seconds if run else None for run in runs[engine]], 3))
    for engine, peer in ratios:
        pairs = zip(runs[engine], runs[peer], strict=True)
        speedups = [theirs.seconds / ours.seconds if ours and theirs else None for ours, theirs in pairs]
        columns.append(column(f"{engine.title} vs {peer.title}", speedups, 2))
    for engine in engines:
        columns.append(column(f"{engine.title} MB", [run.peak_mb if run else None for run in runs[engine]], 1))
    return markdown([list(line) for line in zip(*columns, strict=True)])


def checks(rows: dict[str, Row], engines: list[Engine]) -> str:
    lines = [["benchmark", *(engine.title for engine in engines)]]
    for name, row in rows.items():
        lines.append([name, *("same as CPython" if isinstance(row[engine], Run) else "failed" for engine in engines)])
    return markdown(lines)


def failures(rows: dict[str, Row]) -> list[str]:
    return [
        f"- {name} failed on {engine.title}: {result.reason}"
        for name, row in rows.items()
        for engine, result in row.items()
        if isinstance(result, Failure)
    ]
