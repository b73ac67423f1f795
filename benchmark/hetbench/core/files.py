"""Writing files so that a full disk, a locked file or a killed process never leaves one half written."""

import contextlib
import re
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from hetbench.core.errors import InputError

PARTIAL = ".partial"
_SIGNATURE_WITHIN = 2**16  # hetbench's signature lies within this many bytes of the start or the end of a file


def _cannot_write(path: Path, error: OSError) -> InputError:
    remedy = "Close any program that has it open" if isinstance(error, PermissionError) else "Free some space"
    return InputError(
        "cannot-write", f"Cannot write to {path}: {error.strerror}.", f"{remedy}, or choose another folder."
    )


def _scratch_beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}{PARTIAL}")


def is_scratch(path: Path) -> bool:
    """Return whether the file is a temporary draft or backup, such as a killed process leaves behind."""
    return re.fullmatch(rf"\..+\.[0-9a-f]{{8}}{re.escape(PARTIAL)}", path.name) is not None


def write_atomically(texts: Mapping[Path, str]) -> None:
    """Write each text to its path, so that either all the files are replaced or none is."""
    drafts = {path: _scratch_beside(path) for path in texts}
    # Nothing can fail after the last file, so that one needs no backup.
    backups = {path: _scratch_beside(path) for path in list(texts)[:-1] if path.is_file()}
    is_drafted = False
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(texts[path], encoding="utf-8", newline="")
        for path, backup in backups.items():
            shutil.copy2(path, backup)
        is_drafted = True
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        # A missing draft shows that its file was replaced. A list kept in the loop could miss one after Ctrl-C.
        replaced = [path for path, draft in drafts.items() if is_drafted and not draft.exists()]
        for path in replaced if len(replaced) < len(texts) else ():
            if path in backups:
                backups[path].replace(path)
            else:
                path.unlink()
        for scratch in (*drafts.values(), *backups.values()):
            with contextlib.suppress(OSError):
                scratch.unlink()


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written to, before any work is done. The check leaves nothing behind."""
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    # `tempfile` is avoided, because on Windows it goes on trying new names in a folder that refuses them all.
    probe = _scratch_beside(existing / "probe")
    try:
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise _cannot_write(folder, error) from None


def check_replaceable(path: Path, signature: str, what: str) -> None:
    """Refuse to write over a file unless it is empty or has the signature of `what`, such as "a report"."""
    if not (path.is_file() and path.stat().st_size):
        return
    with path.open("rb") as file:
        start = file.read(_SIGNATURE_WITHIN)
        file.seek(max(path.stat().st_size - _SIGNATURE_WITHIN, 0))
        is_ours = signature.encode() in start + file.read()
    if not is_ours:
        problem = f"{path} exists and is not {what} that hetbench made, so it was left alone."
        raise InputError("would-overwrite", problem, "Choose another name, or remove the file first.")
