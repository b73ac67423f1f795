"""`hetbench cache`."""

import shutil
from pathlib import Path

import click

from hetbench._paths import cached_trials, compiled_kernels, downloads


def _usage(folder: Path) -> str:
    sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file() and path.name != ".lock"]
    return f"{len(sizes):>6} files {sum(sizes) / 1e6:>8.1f} MB  {folder}"


def _folders() -> dict[str, Path]:
    return {"trials": cached_trials(), "downloads": downloads(), "kernels": compiled_kernels()}


@click.group()
def cache() -> None:
    """Show or free the space that hetbench keeps."""


@cache.command()
def info() -> None:
    """Show where cached trials, downloads and compiled kernels are, and their size."""
    for name, folder in _folders().items():
        click.echo(f"{name:<10}{_usage(folder)}")


@cache.command()
@click.option("--all", "everything", is_flag=True, help="Also remove downloads and compiled kernels.")
def clear(everything: bool) -> None:
    """Remove the cached trials. Run folders are never touched."""
    for name, folder in _folders().items():
        if everything or name == "trials":
            usage = _usage(folder)
            if folder.exists():
                shutil.rmtree(folder)
            click.echo(f"Removed {name:<10}{usage}")
