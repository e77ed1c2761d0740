import pytest

from hrg.errors import ModelError, UsageError
from scorers.training.options import TrainingOptions

torch = pytest.importorskip("torch")
SHAPE = {"vocab_size": 9, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}


def saved(folder, kind):
    from transformers import AutoConfig, AutoModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "выдра", "otters", "doze", "."]
    BertTokenizer(vocab={word: row for row, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.for_model(kind, initializer_range=0.5, **SHAPE)).save_pretrained(folder)
    return str(folder)


def test_an_encoder_that_reads_its_mask_otherwise_is_refused(tmp_path):
    from scorers.training.encoders import new_encoder

    with pytest.raises(ModelError, match="otherwise than BERT"):
        new_encoder(TrainingOptions(encoder=saved(tmp_path, "deberta-v2")), [])


def test_more_layers_than_the_encoder_has_are_refused(tmp_path):
    from scorers.training.encoders import new_encoder

    with pytest.raises(UsageError, match="has 2 layers"):
        new_encoder(TrainingOptions(encoder=saved(tmp_path, "bert"), layers=3), [])


def test_trimming_drops_other_scripts_and_keeps_each_vector_with_its_piece(tmp_path):
    from scorers.training.encoders import new_encoder, rebuild_encoder

    folder = saved(tmp_path, "bert")
    (whole, all_pieces), (small, pieces) = (
        new_encoder(TrainingOptions(encoder=folder, trim_pieces=trim), ["doze"]) for trim in (False, True)
    )
    assert set(all_pieces.tokenizer.get_vocab()) - set(pieces.tokenizer.get_vocab()) == {"выдра"}
    old, new = (each.tokenizer.encode("otters doze.", add_special_tokens=False).ids for each in (all_pieces, pieces))
    assert torch.equal(whole.words.weight[old], small.words.weight[new])
    assert rebuild_encoder(small.spec).words.weight.shape == (8, 32)
