"""Inputs that are written line by line."""

from collections.abc import Callable, Iterable
from pathlib import Path

from setting import Setting


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)


def lines_file(setting: Setting, name: str, lines: Callable[[], Iterable[str]]) -> Path:
    return setting.made(name, lambda path: write_lines(path, lines()))
