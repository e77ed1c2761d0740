from random import Random

from scorers.neural import sessions
from scorers.neural.networks import like_lengths


def test_a_gpus_batches_hold_every_sentence_once_and_little_padding():
    lengths = [3 + int(Random(seed).gammavariate(4, 6)) for seed in range(128)]
    groups = like_lengths(lengths, 4096)
    assert sorted(place for group in groups for place in group) == list(range(128))
    assert sum(len(group) * lengths[group[0]] for group in groups) < 1.25 * sum(lengths)
    assert len(groups) < 8
    assert like_lengths([5, 9, 5], 0) == [[1], [0], [2]]


def test_a_failure_of_cuda_is_quoted_by_its_cause():
    cause = "CUDA failure 35: CUDA driver version is insufficient for CUDA runtime version"
    assert sessions._brief(RuntimeError(f"cuda_call.cc:129 {'x' * 400} {cause} ; GPU=-1 ; {'y' * 400}")) == cause
