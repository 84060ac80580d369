"""`denoisebench train-vq`: learn a model for the `qmap-vq` denoiser."""

from pathlib import Path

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
    from denoisebench_plugins.commands.drafts import drafting, require_new
    from denoisebench_plugins.denoisers.qmap_vq.model import save_model
    from denoisebench_plugins.denoisers.qmap_vq.training import train_model
    from denoisebench_plugins.sources import files, standard_sets
    from denoisebench_plugins.sources.samples import samples as photographs

    if images and samples:
        raise InputError("give only one of --images and --samples")
    require_new(target, force=force)
    if images:
        dataset = files.files(path=images, gray=True)
    else:
        dataset = photographs(split="train") if samples else standard_sets.train400()
    loaded = (dataset.load(name) for name in dataset.names if name not in dataset.score_only)
    items = [item for item in loaded if isinstance(item, np.ndarray)]
    click.echo(f"Learning from {len(items)} images.")
    # Opened first, so that a folder which cannot be written does not waste the training.
    with drafting(target) as draft, draft.open("wb") as file:
        model = train_model(items, data_range=dataset.data_range, seed=seed, report=click.echo)
        save_model(model, file)
    click.echo(f"Wrote {target} ({target.stat().st_size / 1e6:.1f} MB).")
