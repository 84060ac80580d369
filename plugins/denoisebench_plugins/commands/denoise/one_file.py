"""Denoising one file, so that a failure leaves nothing half written."""

from pathlib import Path
from tempfile import TemporaryDirectory

from denoisebench import InputError
from denoisebench_plugins.commands.denoise.treatment import Request, Treatment
from denoisebench_plugins.support.formats.document import Options
from denoisebench_plugins.support.formats.reading import read


def denoise_file(
    source: Path, target: Path, request: Request, options: Options, *, force: bool
) -> list[str]:
    """Write a denoised copy of `source`, and say what was done to each of its parts."""
    if target.exists() and not force:
        raise InputError(f"{target} exists; pass --force to overwrite it")
    document = read(source, options)
    if target.suffix.lower() not in document.suffixes:
        endings = ", ".join(document.suffixes)
        raise InputError(f"{target}: to keep the format and depth of {source}, end it in {endings}")

    try:
        with TemporaryDirectory(dir=target.absolute().parent, prefix=".denoise-") as scratch:
            estimates, said = {}, []
            for name, values in document.parts.items():
                treatment = Treatment.plan(values, request, document.value_range)
                estimates[name] = treatment(values, sample_rate=document.sample_rate)
                said.append(treatment.describe(name))
            document.write(estimates, Path(scratch, target.name))
            Path(scratch, target.name).replace(Path(scratch).parent / target.name)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from None
    return [*said, f"Wrote {target}."]
