"""The two sentence encoders: the paper's BiLSTM, and a pretrained transformer."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs
import tokenizers
import torch
from torch import Tensor, nn

from grammar_io.corpora.vectors import read_vectors
from hrg.errors import ModelError, UsageError
from hrg.text.tokens import Tokenizer
from scorers.neural import pretrained
from scorers.neural.packed_encoder import BODY, can_pack
from scorers.neural.pretrained import Pretrained
from scorers.neural.weights import WORDS
from scorers.neural.wordpieces import SHAPES, SUFFIXES, Pieces
from scorers.training.adapters import AdaptedLinear, add_adapters, has_bfloat16
from scorers.training.options import BILSTM, DEFAULT_ENCODER, TrainingOptions
from scorers.training.trimming import trimmed

_PRETRAINED_SIZE, _RANDOM_SIZE, _LSTM_SIZE, _LSTM_LAYERS = 100, 150, 250, 2
"""Table 2."""
_UNKNOWN, _OPENING, _CLOSING = range(3)
_LSTM_DROPOUT = 0.2
_TOLERANCE = 1e-3


class SharedDropout(nn.Dropout):
    """On a CPU, drops the same features throughout a sentence: drawing a number for each costs as much as a layer."""

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.p):
            return states
        if states.is_cuda:
            return super().forward(states)
        return states * super().forward(torch.ones_like(states[:, :1]))


class Encoder(nn.Module):
    """Gives a vector for each word piece. `spec` is all that is needed to build the same encoder again."""

    size: int
    word_dropout = 0.0

    def __init__(self, spec: dict[str, Any], vocabulary: int, width: int) -> None:
        super().__init__()
        self.spec = spec
        self.words = nn.Embedding(vocabulary, width, sparse=True)
        self.shapes = nn.Embedding(SHAPES, width)
        self.suffixes = nn.Embedding(SUFFIXES, width)
        nn.init.normal_(self.words.weight, std=0.1)
        nn.init.zeros_(self.shapes.weight)
        nn.init.zeros_(self.suffixes.weight)

    def embed(self, pieces: Tensor, unknown: int) -> Tensor:
        words = pieces[..., 0]
        if self.training:
            words = words.masked_fill(torch.rand(words.shape, device=words.device) < self.word_dropout, unknown)
        vectors: Tensor = self.words(words) + self.shapes(pieces[..., 1]) + self.suffixes(pieces[..., 2])
        return vectors


class BiLstm(Encoder):
    def __init__(self, spec: dict[str, Any]) -> None:
        super().__init__(spec, spec["vocabulary"], spec["width"])
        self.size = 2 * _LSTM_SIZE
        self.lstm = nn.LSTM(
            spec["width"], _LSTM_SIZE, _LSTM_LAYERS, batch_first=True, bidirectional=True, dropout=_LSTM_DROPOUT
        )

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        packed = nn.utils.rnn.pack_padded_sequence(
            self.embed(pieces, _UNKNOWN), mask.sum(1).cpu(), True, enforce_sorted=False
        )
        return nn.utils.rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]


class Transformer(Encoder):
    def __init__(self, spec: dict[str, Any], body: Any) -> None:
        table = body.get_input_embeddings().weight
        super().__init__(spec, *table.shape)
        self.words.weight.data.copy_(table.data)
        body.set_input_embeddings(nn.Embedding(1, table.shape[1]).requires_grad_(False))
        body.pooler = None
        for parent in list(body.modules()):
            if isinstance(getattr(parent, "dropout", None), nn.Dropout):
                parent.dropout = SharedDropout(0.0) if hasattr(parent, "LayerNorm") else nn.Dropout(0.0)
        self.body = body
        self.size = body.config.hidden_size
        self._first_position = getattr(body.embeddings, "padding_idx", -1) + 1

    def add_adapters(self) -> None:
        """Freeze the word pieces and the matrices, and give the matrices adapters of the rank in `spec`."""
        add_adapters(self.body, self.spec["adapters"])
        self.words.requires_grad_(False)

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        positions = (torch.ones_like(mask).cumsum(1) - 1 + self._first_position).clamp(
            max=self.body.config.max_position_embeddings - 1
        )
        vectors = self.embed(pieces, self.spec["unknown"])
        hidden = (1 - mask[:, None, None, :].to(vectors.dtype)) * -1e4
        with torch.autocast(mask.device.type, torch.bfloat16, self.training and has_bfloat16(mask.device)):
            states: Tensor = self.body(inputs_embeds=vectors, attention_mask=hidden, position_ids=positions)[0]
        return states.float()


def new_encoder(options: TrainingOptions, texts: Iterable[str]) -> tuple[Encoder, Pieces]:
    """Return the encoder that the options name, for a treebank whose tokens are `texts`."""
    name = options.encoder or DEFAULT_ENCODER
    if name == BILSTM:
        return _new_bilstm(texts, Path(options.vectors) if options.vectors else None)
    if options.adapters and Path(name).is_dir():
        raise UsageError("--adapters needs a hub id, by which other machines can fetch the encoder, and not a folder")
    encoder, pieces = _new_transformer(name, texts, options.layers, options.trim_pieces)
    if options.adapters:
        if not can_pack(encoder.spec["config"]):
            raise UsageError(f"--adapters is for BERT, RoBERTa and XLM-RoBERTa, and {name} is none of them")
        encoder.spec |= {"adapters": options.adapters, "pretrained": attrs.asdict(Pretrained.find(name))}
        encoder.add_adapters()
    return encoder, pieces


def _new_transformer(name: str, texts: Iterable[str], layers: int | None, trim: bool) -> tuple[Transformer, Pieces]:
    """Return the lowest `layers` of a transformer. With `trim`, it keeps only the pieces of the scripts of `texts`."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()  # It would list the layers that are left out.
    logging.disable_progress_bar()
    depth: dict[str, Any] = {"num_hidden_layers": layers} if layers else {}
    provided = pretrained.provided_folder(name)
    source = provided if (provided / "config.json").is_file() else name
    try:
        if layers and layers > (most := getattr(AutoConfig.from_pretrained(source), "num_hidden_layers", layers)):
            raise UsageError(f"{name} has {most} layers, so --layers cannot be {layers}")
        tokenizer = AutoTokenizer.from_pretrained(source)
        body = AutoModel.from_pretrained(source, dtype=torch.float32, attn_implementation="eager", **depth)
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
    if tokenizer.cls_token_id is None or not hasattr(body, "embeddings"):
        raise ModelError(f"{name} is not an encoder of BERT's family")
    splitter = tokenizers.Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    splitter.no_padding()
    splitter.no_truncation()
    marks = [tokenizer.mask_token_id or tokenizer.unk_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id]
    if trim:
        splitter, kept = trimmed(splitter, texts)
        body.set_input_embeddings(nn.Embedding.from_pretrained(body.get_input_embeddings().weight[kept]))
        body.config.vocab_size, marks = len(kept), list(map(kept.index, marks))
    unknown, opening, closing = marks
    config = _public(body.config.to_dict())
    spec = {
        "name": Path(name).name + "/" if Path(name).is_dir() else name,
        "config": config,
        "unknown": unknown,
    }
    pieces = Pieces(splitter, opening, closing)
    return _checked_transformer(spec, body, pieces), pieces


@torch.no_grad()
def _checked_transformer(spec: dict[str, Any], body: Any, pieces: Pieces) -> Transformer:
    """Wrap `body`, unless it then gives a padded sentence other states than the library gives it alone."""
    rows, mask, _ = map(
        torch.as_tensor, pieces.encode([Tokenizer()("Otters doze."), Tokenizer()("So do damp herons.")])
    )
    length = int(mask[0].sum())
    try:
        wanted = body.eval()(input_ids=rows[:1, :length, 0])[0]
        encoder = Transformer(spec, body).eval()
        agrees = torch.allclose(encoder(rows, mask)[:1, :length], wanted, atol=_TOLERANCE)
    except (RuntimeError, TypeError, ValueError, AttributeError, IndexError):
        agrees = False
    if not agrees:
        raise ModelError(f"{spec['name']} takes its input otherwise than BERT does, so it cannot be the encoder")
    return encoder


def _public(config: dict[str, Any]) -> dict[str, Any]:
    """The private keys hold local paths, and can name code to download."""
    return {key: value for key, value in config.items() if not key.startswith("_")}


def cut(spec: dict[str, Any], layers: int | None) -> dict[str, Any]:
    """Return the `spec` of a trained encoder's lowest `layers`."""
    if not layers:
        return spec
    if spec["name"] == BILSTM:
        raise UsageError("--layers is for a transformer, and the encoder of --init is a BiLSTM")
    if layers > (most := spec["config"]["num_hidden_layers"]):
        raise UsageError(f"the encoder of --init has {most} layers, so --layers cannot be {layers}")
    return spec | {"config": spec["config"] | {"num_hidden_layers": layers}}


def rebuild_encoder(spec: dict[str, Any]) -> Encoder:
    """Return an encoder like the one that gave `spec`. Only what adapters leave frozen has its weights."""
    if spec["name"] == BILSTM:
        return BiLstm(spec)
    from transformers import AutoConfig, AutoModel

    config = AutoConfig.for_model(**_public(spec["config"]))
    encoder = Transformer(spec, AutoModel.from_config(config, trust_remote_code=False, attn_implementation="eager"))
    if "adapters" in spec:
        encoder.add_adapters()
        read = pretrained.frozen_weights(Pretrained(**spec["pretrained"]).fetch())
        encoder.words.weight.data = torch.from_numpy(read(WORDS))
        for name, module in encoder.body.named_modules(prefix=BODY):
            if isinstance(module, AdaptedLinear):
                module.weight.data = torch.from_numpy(read(f"{name}.weight"))
    return encoder


def _new_bilstm(texts: Iterable[str], path: Path | None) -> tuple[Encoder, Pieces]:
    counts = Counter(text.lower() for text in texts)
    vectors = read_vectors(path, list(counts)) if path and counts else {}
    names = [
        "[unknown]",
        "[opening]",
        "[closing]",
        *(word for word, count in counts.items() if count > 1 or word in vectors),
    ]
    splitter = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: row for row, word in enumerate(names)}, names[0])
    )
    splitter.normalizer = tokenizers.normalizers.Lowercase()
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    width = len(next(iter(vectors.values()))) if vectors else _PRETRAINED_SIZE
    encoder = BiLstm({"name": BILSTM, "vocabulary": len(names), "width": width + _RANDOM_SIZE})
    for row, word in enumerate(names):
        if word in vectors:
            encoder.words.weight.data[row, :width] = torch.from_numpy(vectors[word])
    return encoder, Pieces(splitter, _OPENING, _CLOSING)
