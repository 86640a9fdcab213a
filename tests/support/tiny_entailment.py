"""A real ONNX stand-in for the entailment model. Every test's `SentimentReader.open` finds it.

A label takes the tone of the clause that holds a word of its name or topic, and otherwise of the whole text.
"""

import string

import numpy as np
import onnx
from onnx import numpy_helper, parser
from tiny_encoder import FILLERS, TOPICS
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

PRAISE = "good great lovely wonderful kind excellent friendly quick thanks".split()  # noqa: SIM905
BLAME = "bad negative awful terrible rude poor slow late broken dirty".split()  # noqa: SIM905
SUBJECTS = [*TOPICS.values(), "staff nurses nurse doctor", "food meal", "service waiter", "price", "parking"]
_BREAKS = [*".,;!?", "but"]
_WIDTH = 32

_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
tiny (int64[1, tokens] input_ids) => (
    float[1] logits, float[1, tokens, 32] states, float[1, tokens, tokens] attention
)
<int64 along = {1}, int64[1] across = {1}, int64[1] last = {2}, int64 claim_at = {-3}, float none = {0},
 float little = {0.001}, float steep = {4}, float rise = {10}>
{
    states = Gather(vectors, input_ids)
    subject = Gather(subjects, input_ids)
    subject_turned = Transpose <perm = [0, 2, 1]> (subject)
    alike = MatMul(subject, subject_turned)
    attention = Add(alike, little)

    is_separator = Gather(separators, input_ids)
    part = CumSum(is_separator, along)
    is_premise = Equal(part, none)
    in_premise = CastLike(is_premise, none)
    in_hypothesis = Sign(part)
    asked = Unsqueeze(in_hypothesis, last)
    mentions = MatMul(alike, asked)

    is_break = Gather(breaks, input_ids)
    clause = CumSum(is_break, along)
    clause_down = Unsqueeze(clause, last)
    is_together = Equal(clause_down, clause)
    together = CastLike(is_together, none)
    near_down = MatMul(together, mentions)
    near = Squeeze(near_down, last)
    raised = Add(near, little)
    weight = Mul(raised, in_premise)
    most = ReduceMax(weight)
    floored = Max(most, little)
    share = Div(weight, floored)

    tone = Gather(tones, input_ids)
    claim = Gather <axis = 1> (tone, claim_at)
    weighted = Mul(share, tone)
    net = ReduceSum <keepdims = 0> (weighted, across)
    agreement = Mul(net, claim)
    sharp = Mul(agreement, steep)
    bounded = Tanh(sharp)
    borne_out = Relu(bounded)
    scaled = Mul(borne_out, rise)
    each_doubt = Gather(doubts, input_ids)
    doubt = Gather <axis = 1> (each_doubt, claim_at)
    logits = Add(scaled, doubt)
}
"""


def build_entailment_model(folder):
    characters = string.ascii_lowercase + string.digits
    words = [*" ".join(SUBJECTS).split(), *PRAISE, *BLAME, *FILLERS, *_BREAKS, *string.punctuation]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *characters, *(f"##{each}" for each in characters), *words]
    tokens = list(dict.fromkeys(tokens))
    tables = {
        "vectors": np.random.default_rng(0).normal(size=(len(tokens), _WIDTH)),
        "subjects": [[token in subject.split() for subject in SUBJECTS] for token in tokens],
        "separators": [token == "[SEP]" for token in tokens],
        "breaks": [token in (*_BREAKS, "[SEP]") for token in tokens],
        "doubts": [{"negative": -4.5, "good": -7}.get(token, -8) for token in tokens],  # as the real one has them
        "tones": [(token in PRAISE) - (token in BLAME) for token in tokens],
    }
    model = parser.parse_model(_GRAPH)
    model.graph.initializer.extend(
        numpy_helper.from_array(np.array(table, np.float32), name) for name, table in tables.items()
    )
    tokenizer = Tokenizer(models.WordPiece({token: place for place, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    onnx.save(model, folder / "model.onnx")
    return folder


def build_deberta(folder):
    """An untrained model of the real one's kind, saved as a hub would have it: at half precision, with no ONNX."""
    import torch
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

    tokenizer = Tokenizer.from_file(str(build_entailment_model(folder) / "tokenizer.json"))
    (folder / "model.onnx").unlink()
    torch.manual_seed(0)
    sizes = {"num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 16, "pooler_hidden_size": _WIDTH}
    config = DebertaV2Config(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=_WIDTH,
        id2label={0: "entailment", 1: "not_entailment"},
        relative_attention=True,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_buckets=256,
        initializer_range=0.15,
        **sizes,
    )
    DebertaV2ForSequenceClassification(config).half().save_pretrained(folder)
    return folder
