"""The matting networks as a training run sees them."""

from functools import partial

from figureground.training.matting.batches import Batches
from figureground.training.matting.feeding import feed, steps_recalled
from figureground.training.matting.losses import losses
from figureground.training.matting.network import MattingNetwork
from figureground.training.matting.storing import export_model, load_network
from figureground.training.matting.validation import validate
from figureground.training.run import Recipe

RECIPE = Recipe(
    MattingNetwork,
    Batches,
    lambda network, lesson: losses(network, lesson).total,
    validate,
    export_model,
    start_from=lambda path, _: load_network(path).with_fixed_norms(),
    further_rate=2e-4,  # fixed norms no longer undo a large step
    feed=feed,
    steps_recalled=steps_recalled,
)
# It leaves the networks that work with a plate as they are.
BARE_RECIPE = RECIPE._replace(batches=partial(Batches, bare_every=1))
