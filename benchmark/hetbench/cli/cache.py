"""`hetbench cache`."""

from pathlib import Path

import click


def _usage(name: str, folder: Path, files: list[Path]) -> str:
    return f"{name:<10}{len(files):>6} files {sum(file.stat().st_size for file in files) / 1e6:>8.1f} MB  {folder}"


@click.group()
def cache() -> None:
    """Show or free the space that hetbench keeps."""


@cache.command()
def info() -> None:
    """Show where trials, downloads and kernels are kept, and their size."""
    from hetbench.api.catalogue import cached_files

    for name, (folder, files) in cached_files().items():
        click.echo(_usage(name, folder, files))


@cache.command()
@click.option("--all", "everything", is_flag=True, help="Also remove downloads, compiled kernels and noted paths.")
def clear(everything: bool) -> None:
    """Remove the cached trials. Run folders are never touched."""
    from hetbench.api.catalogue import cached_files

    for name, (folder, files) in cached_files().items():
        if everything or name == "trials":
            usage = _usage(name, folder, files)
            for file in files:
                file.unlink(missing_ok=True)
            click.echo(f"Removed {usage}")
