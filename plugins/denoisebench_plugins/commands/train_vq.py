"""`denoisebench train-vq`: learn a model for the `qmap-vq` denoiser."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click


@click.command()
@click.argument("target", metavar="OUT", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--images",
    metavar="PATH",
    type=click.Path(path_type=Path),
    help="Your own clean images: a file, a folder or a glob.",
)
@click.option("--samples", is_flag=True, help="The freely licensed photographs, in place of those.")
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the crops and noise.")
@click.option("--force", is_flag=True, help="Overwrite OUT if it exists.")
def train_vq(target: Path, *, images: Path | None, samples: bool, seed: int, force: bool) -> None:
    """Train a model for qmap-vq, to be named in its `weights` parameter.

    With no option, this rebuilds the shipped model from Train400.
    """
    import numpy as np

    from denoisebench import InputError
    from denoisebench_plugins.denoisers.qmap_vq.model import save_model
    from denoisebench_plugins.denoisers.qmap_vq.training import train_model
    from denoisebench_plugins.sources import files, standard_sets
    from denoisebench_plugins.sources.samples import samples as photographs

    if images and samples:
        raise InputError("give only one of --images and --samples")
    if target.exists() and not force:
        raise InputError(f"{target} exists; pass --force to overwrite it")
    if images:
        dataset = files.files(path=images, gray=True)
    else:
        dataset = photographs(split="train") if samples else standard_sets.train400()
    loaded = (dataset.load(name) for name in dataset.names if name not in dataset.score_only)
    items = [item for item in loaded if isinstance(item, np.ndarray)]
    click.echo(f"Learning from {len(items)} images.")
    try:
        # Made first, so that a folder which cannot be written does not waste the training.
        with TemporaryDirectory(dir=target.parent, prefix=".train-vq-") as scratch:
            model = train_model(items, data_range=dataset.data_range, seed=seed, report=click.echo)
            with Path(scratch, "model").open("wb") as file:
                save_model(model, file)
            Path(scratch, "model").replace(target)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from None
    click.echo(f"Wrote {target} ({target.stat().st_size / 1e6:.1f} MB).")
