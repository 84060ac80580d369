"""Making a sample of an item, by adding noise."""

from dataclasses import replace

import numpy as np

from denoisebench.api.arrays import as_estimate
from denoisebench.evaluation.method import Bindable
from denoisebench.evaluation.sample import Coordinates, Item, Protocol, Sample
from denoisebench.noise.model import NoiseModel


def draw(
    item: Item, at: Coordinates, noise: Bindable | None, protocol: Protocol, model: object = None
) -> Sample:
    """The sample that every denoiser gets at these coordinates."""
    noisy, told = item.noisy, NoiseModel(at.sigma, origin="assumed")
    if noisy is None:
        assert noise is not None
        facts = {"data_range": item.data_range, "sample_rate": item.sample_rate}
        add = noise.bind(item.layout, at.seed, model=model, **facts)
        returned = add(item.values.copy(), at.sigma)
        if isinstance(returned, tuple) and list(map(type, returned[1:])) == [NoiseModel]:
            returned, told = returned
            told.require_fit(item.values)
        noisy = as_estimate(returned, item.values.shape)
    if protocol.clip_noisy and item.layout != "signal":
        noisy, told = np.clip(noisy, 0, 1), replace(told, origin="assumed")
    truth = told
    if protocol.blind or (item.noisy is not None and item.sigma is None):
        from denoisebench.noise.estimate import estimate_noise  # Most workers never need it.

        told = estimate_noise(noisy)
        truth = told if item.clean is None and item.sigma is None else truth
    return Sample(
        noisy=noisy,
        clean=item.clean,
        layout=item.layout,
        noise=told,
        coordinates=at,
        data_range=item.data_range,
        model=model,
        true_noise=truth,
        sample_rate=item.sample_rate,
        captures=item.captures,
    )
