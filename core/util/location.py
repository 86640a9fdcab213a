"""Whether the place where a project lies is a safe one."""

import os
from pathlib import Path

from rubricator.core.util.errors import RubricatorError

_NETWORK_SYSTEMS = ("nfs", "cifs", "smb", "afp", "afs", "dav", "sshfs", "9p", "ceph", "gluster", "lustre", "rclone")
_SYNCED_FOLDERS = ("dropbox", "onedrive", "google drive", "my drive", "mobile documents", "cloudstorage", "nextcloud")
_ADVICE = (
    "which can damage an open database. Move it to a folder that is only on this computer. "
    "To work with others, hand out shares."
)


def place_warning(folder: Path) -> str:
    import psutil

    mounts = [each for each in psutil.disk_partitions(all=True) if folder.is_relative_to(each.mountpoint)]
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    remote = mount and (
        "remote" in mount.opts.split(",") or any(name in mount.fstype.lower() for name in _NETWORK_SYSTEMS)
    )
    if remote or folder.drive.startswith("\\\\"):
        return f"{folder.name} is on a network drive, {_ADVICE}"
    if seems_synced(folder.parent):
        return f"{folder.name} seems to be in a folder that is synced, {_ADVICE}"
    return ""


def seems_synced(folder: Path) -> bool:
    return any(part.lower().startswith(_SYNCED_FOLDERS) for part in folder.parts)


def refuse_links_out(folder: Path, names: tuple[str, ...]) -> None:
    """In a stranger's project, a link could lead what is written or deleted there to any other place."""
    for path in (folder / name for name in names):
        if path.is_symlink() and not path.resolve().is_relative_to(folder):
            raise RubricatorError(
                f"{path} is a link that leads out of the project, and Rubricator writes only inside one. "
                "Put what it points to in its place, or delete it."
            )


def remove_links(cache_folder: Path) -> None:
    """Of its folders, which can be made again. Its files are replaced and never written through."""
    inner = [] if cache_folder.is_symlink() or not cache_folder.is_dir() else list(cache_folder.iterdir())
    for path in (cache_folder, *inner):
        if path.is_symlink():
            path.unlink()


def require_writable(folder: Path, database: Path) -> None:
    if not all(os.access(path, os.W_OK) for path in (folder, database)):
        raise RubricatorError(
            f"Cannot open {folder}: it is read-only. Allow writing there, or copy the project to a folder of your own."
        )
