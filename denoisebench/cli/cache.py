"""`denoisebench cache`."""

import shutil
from pathlib import Path

import click


@click.group(invoke_without_command=True, short_help="Show the cache's size, or clear it.")
@click.pass_context
def cache(ctx: click.Context) -> None:
    """Show where the cache is and how large it is."""
    if ctx.invoked_subcommand is None:
        for name, path in _parts().items():
            files = path.rglob("*") if path.is_dir() else [path]
            size = sum(file.stat().st_size for file in files if file.is_file())
            click.echo(f"{name:<17}{size / 1e6:9.1f} MB  {path}")


@cache.command()
@click.option("--all", "everything", is_flag=True, help="Also remove downloads and kernels.")
def clear(everything: bool) -> None:
    """Remove stored results and fitted denoisers."""
    for name, path in list(_parts().items())[: None if everything else 2]:
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        click.echo(f"Removed the {name}: {path}")


def _parts() -> dict[str, Path]:
    """Only these are ever removed, since the cache may be a folder that holds other things."""
    from denoisebench.api.environment import cache_folder
    from denoisebench.cache.fits import fits_folder
    from denoisebench.cache.kernels import kernel_root
    from denoisebench.cache.store import database_file

    return {
        "results": database_file(),
        "fitted denoisers": fits_folder(),
        "downloads": cache_folder() / "downloads-v1",
        "compiled kernels": kernel_root(),
    }
