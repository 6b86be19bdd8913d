"""The pieces of the report. Rows are printed as they are measured."""


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print(f"|---|{'--:|' * (len(titles) - 1)}")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def judged(figure: str, met: bool) -> str:
    return figure if met else f"**{figure} (missed)**"
