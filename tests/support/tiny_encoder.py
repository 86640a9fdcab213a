"""A real ONNX encoder, small enough to build in a moment. Words on one topic have similar vectors."""

import string

import numpy as np
import onnx
from onnx import numpy_helper, parser
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

TOPICS = {
    "refund": "refund money repay reimburse credit",
    "invoice": "invoice receipt tax statement accountant",
    "delay": "delay late waiting slow overdue",
    "damage": "damage broken cracked dented torn",
    "praise": "praise thanks lovely wonderful great",
}
FILLERS = "the a my is and please order today it was for billing shipping zebra quartz".split()  # noqa: SIM905
WIDTH = 48

_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
tiny (int64[texts, tokens] input_ids, int64[texts, tokens] attention_mask) => (float[texts, tokens, 48] states)
{
    last = Constant <value = int64[1] {2}> ()
    middle = Constant <value = int64[1] {1}> ()
    words = Gather(table, input_ids)
    real = Cast <to = 1> (attention_mask)
    mask = Unsqueeze(real, last)
    masked = Mul(words, mask)
    total = ReduceSum(masked, middle)
    count = ReduceSum(mask, middle)
    context = Div(total, count)
    states = Add(words, context)
}
"""


def build_encoder(folder, seed=0):
    random = np.random.default_rng(seed)
    characters = string.ascii_lowercase + string.digits
    others = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *characters, *(f"##{each}" for each in characters)]
    vectors = {token: 0.2 * random.normal(size=WIDTH) for token in [*others, *string.punctuation, *"退款包裹"]}
    vectors |= {word: 0.4 * random.normal(size=WIDTH) for word in FILLERS}
    for words in TOPICS.values():
        topic = random.normal(size=WIDTH)
        vectors |= {word: topic + 0.3 * random.normal(size=WIDTH) for word in words.split()}

    tokenizer = Tokenizer(models.WordPiece({token: place for place, token in enumerate(vectors)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    model = parser.parse_model(_GRAPH)
    model.graph.initializer.append(numpy_helper.from_array(np.array(list(vectors.values()), np.float32), "table"))
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    onnx.save(model, folder / "model.onnx")
    return folder


def build_transformer(folder):
    """The same vocabulary and word vectors in a three-layer BERT, saved as a hub would have it: with no ONNX."""
    import torch
    from transformers import BertConfig, BertModel

    table = numpy_helper.to_array(onnx.load(build_encoder(folder) / "model.onnx").graph.initializer[0])
    (folder / "model.onnx").unlink()
    torch.manual_seed(0)
    sizes = {"num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 16, "max_position_embeddings": 66}
    model = BertModel(BertConfig(vocab_size=len(table), hidden_size=WIDTH, **sizes))
    model.embeddings.word_embeddings.weight.data = torch.tensor(table)
    model.save_pretrained(folder)
    return folder
