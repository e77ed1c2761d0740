from inspect import signature

from cli.train import train
from hrgkit.options import BUNDLED_MODEL
from hrgkit.training.settings import SETTINGS
from hrgkit.training.stages import read_stages
from scorers.neural.manifest import Manifest


def test_every_option_of_the_command_reaches_the_run():
    of_the_job = {"context", "treebanks", "dev", "output", "config", "until", "resume", "device", "jobs"}
    assert signature(train).parameters.keys() - of_the_job == SETTINGS.keys()


def test_the_bundled_configuration_has_the_stages_that_made_the_bundled_models():
    outputs = {stage.name: stage.output for stage in read_stages(BUNDLED_MODEL / "training.toml")}
    for name in ("english", "english-large"):
        assert outputs[Manifest.load(BUNDLED_MODEL.with_name(name)).training["stage"]] == name
